#pragma once

#include "base/bit_set.hpp"
#include "points/held/slots.hpp"

// What becomes of components that cannot each have a cluster. Labels go by slot, and -1 is none yet. All
// collective.
namespace ensc {

/// Groups of fewer points than this are strays: far smaller than a cluster would be.
double stray_size(Index points, Index clusters);

/// Labels the first `count` components, which are the largest, merged into `clusters` by how well they fit each
/// other's subspaces.
std::vector<Id> merge_components(const Communicator& comm, const Slots& points, const std::vector<Id>& components,
                                 Index count, Index clusters);

/// Gives each component without a label, among the `linked` slots, the cluster whose subspace it fits best.
/// Returns how many points that is.
Index attach_strays(const Communicator& comm, const Slots& points, const std::vector<Id>& components,
                    const BitSet& linked, Index clusters, std::vector<Id>& labels);

}  // namespace ensc
