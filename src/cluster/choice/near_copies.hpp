#pragma once

#include "cluster/graph/graph.hpp"
#include "cluster/views/rules.hpp"
#include "points/held/slots.hpp"

namespace ensc {

/// Collective. Near copies, such as video frames, express only each other, so their `graph` falls into crumbs. If
/// many points have them, returns the points with each group as copies of one.
std::optional<Slots> merge_near_copies(const Slots& points, const Graph& graph, const ClusterOptions& options,
                                       const Rules& rules);

}  // namespace ensc
