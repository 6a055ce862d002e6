#pragma once

#include "cluster/community/leiden.hpp"

// Two ways to get a given number of communities. The graph must have as many vertices.
namespace ensc {

struct CountWanted {
  Index count = 1;
  double tiny_share = 0;  ///< of an average group's volume: smaller communities do not count, and merge first
  double resolution_per_group = 0;  ///< gives clearly more communities than groups
  std::uint64_t seed = 0;
};

/// Searches for the resolution that gives the count, and merges any surplus.
std::vector<Id> cut_at_resolution(const SmallGraph& graph, const CountWanted& wanted);

/// Merges finer communities. With `walls`, each group lies within one of those labels.
std::vector<Id> cut_by_merging(const SmallGraph& graph, const CountWanted& wanted, std::span<const Id> walls = {});

}  // namespace ensc
