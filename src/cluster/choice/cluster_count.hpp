#pragma once

#include "cluster/community/volume_graph.hpp"
#include "ensc/results.hpp"

namespace ensc {

struct ClusterCount {
  std::vector<CountEvidence> evidence;  ///< best first; empty if no resolution splits the graph
  double persistence = 0;               ///< of the best
  bool is_cut_short = false;            ///< the best lay past the limit
};

/// Collective. Finds communities along a ladder of resolutions, twice over. Real clusters persist: the rung below
/// in one climb agrees with the rung above in the other. Counts run from 2 to `most`.
ClusterCount weigh_cluster_counts(const VolumeGraph& graph, Index most, std::uint64_t seed);

}  // namespace ensc
