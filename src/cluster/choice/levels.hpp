#pragma once

#include "cluster/community/volume_graph.hpp"
#include "cluster/views/rules.hpp"
#include "ensc/results.hpp"

namespace ensc {

/// Collective. Nested clusterings of all vertices, from 2 clusters to fine ones in steps of about 1.4, with `own`
/// among them. Coarsest first. A vertex that has no label there has none at any level.
std::vector<Level> find_levels(const VolumeGraph& graph, const Level& own, const Rules& rules, std::uint64_t seed);

}  // namespace ensc
