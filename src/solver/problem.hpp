#pragma once

#include "ensc/options.hpp"
#include "search/search_index.hpp"
#include "solver/gram.hpp"
#include "solver/low_rank.hpp"

namespace ensc {

/// What all the targets of a solve share.
struct Problem {
  const SearchIndex& index;
  const GramTable& table;
  const LowRankPart& low_rank;
  Atoms targets;
  /// Target j is atom j, which it may not use, and slots are places in the index's ids.
  bool self_expression = true;
  Model model;                            ///< without alpha or gamma, each task brings its own gamma
  const Neighbourhoods* local = nullptr;  ///< if each target may use only its own

  /// How many atoms a target may use.
  [[nodiscard]] Index searched() const {
    return local != nullptr ? std::min(Neighbourhoods::kMostAtoms, std::ssize(index.ids()))
                            : std::ssize(index.ids());
  }
  [[nodiscard]] const Atoms& atoms() const { return index.atoms(); }
};

}  // namespace ensc
