#pragma once

#include "choice/alpha_walk.hpp"
#include "job/memo.hpp"

namespace ensc {

/// The evidence for each number of clusters from 2 up, best first. Collective.
///
/// With r_i the square roots of the normalised Laplacian's eigenvalues, k clusters show as a gap g = r_(k+1) - r_k.
/// A thin cluster has gaps as wide higher up its spectrum, so each is weighted by (g / r_(k+1))^2. A count gets its
/// best over the alphas of the walk, averaged over two affinities.
std::vector<CountEvidence> weigh_cluster_counts(Job& job, const PointSet& points, const ClusterOptions& options,
                                                AlphaWalk& walk, Memo& memo);

}  // namespace ensc
