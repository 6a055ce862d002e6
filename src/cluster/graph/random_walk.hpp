#pragma once

#include "cluster/graph/graph.hpp"

namespace ensc {

/// Collective. For each of this rank's vertices, the chance that a random walk of so many steps never leaves its
/// label. It is 1 for a vertex without edges. `labels` are those of all vertices.
std::vector<float> chance_to_stay(const Graph& graph, std::span<const Id> labels, int steps);

/// Collective. The squares of this rank's `links` are the chances of a step. Returns the flow along them, once a
/// walker from every vertex has made so many steps, counting at most one walker a vertex. Points that nothing
/// links to, such as outliers, then carry next to none.
SparseRows flow_after_walk(const Communicator& comm, const Partition& partition, SparseRows links, int steps);

}  // namespace ensc
