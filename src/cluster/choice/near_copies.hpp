#pragma once

#include "cluster/choice/alpha_walk.hpp"

namespace ensc {

/// Collective. Near copies, such as video frames, express only each other, so their graph falls into crumbs. If
/// many points have them, and at least `least_groups` groups remain, returns the points with each group as copies
/// of one.
std::optional<Slots> merge_near_copies(Job& job, AlphaWalk& walk, Index least_groups);

}  // namespace ensc
