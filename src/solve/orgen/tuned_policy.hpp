#pragma once

#include "solve/orgen/policy.hpp"

namespace ensc {

/// The policy that ensc runs with; each folder's tuning.hpp has its numbers.
///
/// Each search lists atoms for several rounds. While many atoms keep joining, rounds are coarse and searches only
/// estimate. When few do, rounds become exact and searches certain, with a reserve of near misses so that the same
/// list can often certify the result.
std::unique_ptr<Policy> make_tuned_policy(const Problem& problem);

}  // namespace ensc
