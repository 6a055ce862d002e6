#pragma once

#include <cstdint>

#include "cluster/community/small_graph.hpp"

// Finding the resolution at which to look for communities. A higher one gives more of them.
namespace ensc {

struct Communities {
  std::vector<Id> labels;
  Index count = 0;
  double resolution = 1;
};

/// The Leiden method from scratch.
Communities find_communities(const SmallGraph& graph, double resolution, std::uint64_t seed);

/// A wish for so many communities, not counting strays: those with less than `least_share` of the volume.
struct CountWanted {
  Index count = 1;
  double least_share = 0;
  double first_resolution = 1;
  int tries = 1;
};

/// The communities of the resolution that gives the count, or else the least surplus, or else the most.
Communities search_resolution(const SmallGraph& graph, const CountWanted& wanted, std::uint64_t seed);

/// Merges communities down to the count, as far as edges join them. The groups that remain are numbered by falling
/// volume, but components that are strays come last. Returns how many come before those.
Index merge_surplus(const SmallGraph& graph, const CountWanted& wanted, Communities& communities);

/// The share of the volume in each community.
std::vector<double> volume_shares(const SmallGraph& graph, const Communities& communities);

/// The weight inside communities less what chance would put there, as a share of all weight.
double modularity(const SmallGraph& graph, const Communities& communities);

/// The adjusted Rand index, with each vertex weighted by its volume.
double agreement(const SmallGraph& graph, const Communities& one, const Communities& other);

}  // namespace ensc
