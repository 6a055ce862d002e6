#pragma once

#include "base/random.hpp"
#include "cluster/community/small_graph.hpp"

// Communities by modularity: the weight inside them, less `resolution` times what chance would put there.
namespace ensc {

/// Where a vertex gains most: its weight to a label, less `price` times that label's volume. It stays with `own`
/// unless another is better by `least_gain`. `volumes` must leave the vertex out.
Id best_label(const WeightsByLabel& links, const std::vector<double>& volumes, double price, Id own,
              double least_gain);

/// The Leiden method (Traag, Waltman and van Eck, 2019): local moves, refinement within each community, and the
/// same on the graph of the refined parts. It improves on `labels`, whose numbers lie under the number of vertices.
/// Returns how many communities there are.
Index improve_communities(const SmallGraph& graph, double resolution, Random random, std::vector<Id>& labels);

/// Merges vertices, always the pair that gains most modularity or loses least, until `count` groups remain.
/// Returns each vertex's group.
std::vector<Id> merge_by_modularity(const SmallGraph& graph, double resolution, Index count);

}  // namespace ensc
