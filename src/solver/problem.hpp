#pragma once

#include "ensc/options.hpp"
#include "screen/screen.hpp"
#include "solver/gram.hpp"

namespace ensc {

/// What all the targets of a solve share.
struct Problem {
  const Screen& screen;
  const GramSource& gram;
  Atoms targets;
  /// Target j is atom j, which it may not use, and slots are positions in the screen.
  bool self_expression = true;
  Model model;  ///< without alpha or gamma, each task brings its own gamma

  [[nodiscard]] const Atoms& atoms() const { return screen.atoms(); }
};

/// A target whose product with every atom is this small, relative to their lengths, gets an empty row.
constexpr double kOrthogonal = 1e-12;

}  // namespace ensc
