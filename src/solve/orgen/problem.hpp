#pragma once

#include "ensc/options.hpp"
#include "solve/orgen/gram.hpp"
#include "solve/orgen/low_rank.hpp"
#include "solve/search/search_index.hpp"

namespace ensc {

/// What all the targets of a solve share.
struct Problem {
  const SearchIndex& index;
  const GramTable& table;
  const LowRankPart& low_rank;
  Atoms targets;
  /// Target j is atom j, which it may not use, and slots are places in the index's ids.
  bool self_expression = true;
  Model model;                     ///< without alpha or gamma, each task brings its own gamma
  std::optional<Atoms> rounded{};  ///< a copy of the atoms that is quicker to read, for coarse products

  [[nodiscard]] const Atoms& atoms() const { return index.atoms(); }
  [[nodiscard]] const Atoms& coarse_atoms() const { return rounded ? *rounded : atoms(); }
  /// How many atoms a target may use.
  [[nodiscard]] Index searched() const { return std::ssize(index.ids()); }
};

}  // namespace ensc
