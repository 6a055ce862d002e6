#pragma once

#include "job/point_set.hpp"

// What becomes of components that cannot each have a cluster. Labels go by slot, and -1 is none yet. All
// collective.
namespace ensc {

/// Labels the first `count` components, which are the largest, merged into `clusters` by how well they fit each
/// other's subspaces.
std::vector<Id> merge_components(const Communicator& comm, const PointSet& points,
                                 const std::vector<Id>& components, Index count, Index clusters);

/// Gives each component without a label, among the `linked` slots, the cluster whose subspace it fits best.
/// Returns how many points that is.
Index attach_strays(const Communicator& comm, const PointSet& points, const std::vector<Id>& components,
                    const BitSet& linked, Index clusters, std::vector<Id>& labels);

}  // namespace ensc
