#pragma once

#include "cluster/views/views.hpp"
#include "parallel/job.hpp"
#include "solve/orgen/solution.hpp"

namespace ensc {

/// The memory that clustering takes after the solve of the points themselves.
MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points, Index dimension);

/// Whether the options leave so little open that the points need no other view.
inline bool needs_no_views(const ClusterOptions& options) {
  return options.clusters == 1 || (options.clusters && options.eigenvectors);
}

/// The automatic choice does not depend on the order of the input.
inline SlotOrder slot_order(const ClusterOptions& options) {
  return options.eigenvectors ? SlotOrder::direction : SlotOrder::content;
}

/// The solve of the points themselves.
struct OwnSolve {
  Model model;
  std::vector<Solution> solutions;  ///< of this rank's slots
};

/// Collective. Clusters, and says how far to trust the result. It fills all of `result` but the coefficients, the
/// subspaces and the exemplars, and gives the confidence of all points.
void select(Job& job, const Points& points, const Slots& slots, const OwnSolve& solve,
            const ClusterOptions& options, const Rules& rules, Clustering& result);

}  // namespace ensc
