#pragma once

#include "cluster/choice/alpha_walk.hpp"

namespace ensc {

/// Collective. Nested clusterings of the slots, with about a quarter, a half, twice and four times as many clusters
/// as `labels`, and those themselves. Coarsest first.
std::vector<Level> find_levels(Job& job, const AlphaWalk& walk, const VolumeGraph& graph, const Level& own,
                               double resolution, std::uint64_t seed);

}  // namespace ensc
