#pragma once

#include <memory>
#include <optional>
#include <span>

#include "ensc/types.hpp"

namespace ensc {

/// Asks for the atoms a with the largest |a . vector| above `floor`.
struct Query {
  enum class Aim {
    damped_estimate,  ///< guess which atoms will score well once a solver has fitted the strongest directions
    estimate,         ///< guess which score well now
    best,             ///< be sure to list the best atom, among good ones
    all               ///< list every atom above the floor, or say where the list was cut
  };

  Vector vector;
  double floor = 0;
  Index wanted = 1;  ///< if there are more, the list may be cut to about this many
  Aim aim = Aim::all;
  Id excluded = -1;  ///< never listed
  Index home = 0;    ///< a place in SearchIndex::ids() near which good atoms are likely

  /// If given, the vector is the excluded atom less these atoms times these coefficients.
  struct Terms {
    std::span<const Id> atoms;
    std::span<const double> coefficients;
  };
  std::optional<Terms> terms{};
};

/// A search's answer, in no order. It may hold atoms below the floor, and does not depend on other queries.
///
/// With a finite ceiling it is a certificate: |a . vector| is at most unit * bounds[i] for a = atoms[i], and at
/// most `ceiling` for every other atom of the index. An estimate has an infinite ceiling, and its bounds are
/// guesses.
struct Hits {
  std::vector<Id> atoms;
  std::vector<float> bounds;
  double unit = 1;
  double ceiling = HUGE_VAL;  ///< equal to the query's floor, unless the list was cut

  [[nodiscard]] bool certain() const { return ceiling < HUGE_VAL; }
};

/// What one search learnt that may shorten the next, if its vector is close. Only the searcher knows its form.
class SearchMemory {
 public:
  virtual ~SearchMemory() = default;
};

/// One target's place in a batch of searches.
struct Inquiry {
  Query query;
  Hits hits;
  std::unique_ptr<SearchMemory> memory;
};

}  // namespace ensc
