#pragma once

#include "graph/components.hpp"
#include "job/point_set.hpp"

// What becomes of components that cannot each have a cluster. Labels go by slot, and -1 is none yet. All
// collective.
namespace ensc {

/// Groups of fewer points than this are strays: far smaller than a cluster would be.
double stray_size(Index points, Index clusters);

/// Labels the first `count` components, merged into `clusters` by how well they fit each other's subspaces.
std::vector<Id> merge_components(const Communicator& comm, const PointSet& points, const Components& components,
                                 Index count, Index clusters);

/// Gives each component without a label, among the `linked` slots, the cluster whose subspace it fits best.
/// Returns how many points that is.
Index attach_strays(const Communicator& comm, const PointSet& points, const Components& components,
                    const BitSet& linked, Index clusters, std::vector<Id>& labels);

}  // namespace ensc
