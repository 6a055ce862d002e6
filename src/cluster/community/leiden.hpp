#pragma once

#include "base/random.hpp"
#include "cluster/community/small_graph.hpp"

// Communities by modularity: the weight inside them, less `resolution` times what chance would put there.
namespace ensc {

struct Communities {
  std::vector<Id> labels;
  Index count = 0;
};

/// The Leiden method (Traag, Waltman and van Eck, 2019): local moves, refinement within each community, and the
/// same on the graph of the refined parts. A higher resolution gives more communities.
Communities find_communities(const SmallGraph& graph, double resolution, std::uint64_t seed);

}  // namespace ensc
