#pragma once

#include "core/truth.hpp"

namespace ensc {

/// Agreement between clusters and known classes, over the points that have a class.
struct Scores {
  Index scored = 0;
  Index missing = 0;    ///< points without a class
  double accuracy = 0;  ///< the share that is right under the best one-to-one matching; unassigned points are wrong
  double nmi = 0;       ///< mutual information over the arithmetic mean of the entropies
  double ari = 0;       ///< the adjusted Rand index; like nmi, it takes unassigned points as one more cluster
};

Scores score_labels(std::span<const Id> labels, std::span<const Id> classes);

}  // namespace ensc
