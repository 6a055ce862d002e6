#pragma once

#include "ensc/types.hpp"
#include "kernels/tiles.hpp"

namespace ensc {

/// Asks for the atoms a with the largest |a . vector| above `floor`.
struct Query {
  /// The first two, which need Quantizer::has_estimates(), read only the leading codes. They estimate which atoms
  /// will score well once a solver has fitted the strongest directions, and are certain of nothing.
  enum class Aim { glance, estimate, best, all };

  Vector vector;
  double floor = 0;
  Index wanted = 1;    ///< if there are more, the list is cut to about this many
  Aim aim = Aim::all;  ///< with `best`, the list is sure to hold only the best atom, among good ones
  Id excluded = -1;    ///< never listed
  Index home = 0;      ///< a position where good atoms are likely; with no floor, it is searched first

  [[nodiscard]] bool certain() const { return aim >= Aim::best; }

  /// The answer, in no order. It may hold atoms below the floor, and does not depend on other queries.
  std::vector<Id> atoms;
  std::vector<float> scores;  ///< if certain, |a . vector| / unit is at most this
  double unit = 1;
  /// If certain, no atom left out has |a . vector| above this. It equals `floor` unless the list was cut.
  double ceiling = 0;

  /// What the last search for all hits learnt, which lets the next skip tiles if its vector is close.
  struct Memory {
    Vector vector;             ///< in the quantizer's frame, times the longest atom; empty if nothing is known
    std::vector<float> peaks;  ///< by tile; infinite if the tile was ruled out unscored
    double step = 0;           ///< a score is at most step * peak + slack
    double slack = 0;
  };
  Memory memory;
};

}  // namespace ensc
