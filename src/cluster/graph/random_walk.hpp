#pragma once

#include "cluster/graph/graph.hpp"

namespace ensc {

/// Collective. For each of this rank's vertices, the chance that a random walk of so many steps never leaves its
/// label. It is 1 for a vertex without edges. `labels` are those of all vertices.
std::vector<float> chance_to_stay(const Graph& graph, std::span<const Id> labels, int steps);

}  // namespace ensc
