#include "cluster/community/leiden.hpp"

#include <deque>

#include "base/sampling.hpp"

namespace ensc {
namespace {

/// A share of a vertex's volume. A smaller gain is rounding, and could send it back and forth.
constexpr double kLeastGainShare = 1e-9;

std::vector<Id> shuffled(Index count, Random& random) {
  std::vector<Id> order = first_ids(count);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

/// Where a vertex gains most: its weight to a label, less `price` times that label's volume. It stays with `own`
/// unless another is better by `least_gain`. `volumes` must leave the vertex out.
Id best_label(const WeightsByLabel& links, const std::vector<double>& volumes, double price, Id own,
              double least_gain) {
  Id best = own;
  double most = links[own] - price * volumes[own] + least_gain;
  for (const Id label : links.labels()) {
    if (const double gain = links[label] - price * volumes[label]; gain > most) {
      most = gain;
      best = label;
    }
  }
  return best;
}

/// Moves each vertex to its best community, or to one of its own, and looks again at its neighbours.
void move_vertices(const SmallGraph& graph, double chance, Random& random, std::vector<Id>& labels) {
  const SparseRows& weights = graph.weights;
  std::vector<double> volumes(graph.vertices());
  std::vector<Id> sizes(graph.vertices());
  for (Id vertex = 0; vertex < graph.vertices(); ++vertex) {
    volumes[labels[vertex]] += graph.volumes[vertex];
    ++sizes[labels[vertex]];
  }
  std::vector<Id> unused;
  for (Id label = 0; label < graph.vertices(); ++label) {
    if (sizes[label] == 0) unused.push_back(label);
  }
  const std::vector<Id> order = shuffled(graph.vertices(), random);
  std::deque<Id> queue(order.begin(), order.end());
  std::vector<char> queued(graph.vertices(), 1);
  for (WeightsByLabel links(graph.vertices()); !queue.empty(); links.clear()) {
    const Id vertex = queue.front();
    queue.pop_front();
    queued[vertex] = 0;
    const Id own = labels[vertex];
    const double volume = graph.volumes[vertex];
    for (Index entry = weights.offsets[vertex]; entry < weights.offsets[vertex + 1]; ++entry)
      links.add(labels[weights.indices[entry]], weights.values[entry]);
    volumes[own] -= volume;
    Id best = best_label(links, volumes, chance * volume, own, kLeastGainShare * volume);
    if (sizes[own] > 1 && links[best] - chance * volume * volumes[best] < -kLeastGainShare * volume) {
      best = unused.back();
      unused.pop_back();
    }
    volumes[best] += volume;
    if (best == own) continue;
    labels[vertex] = best;
    ++sizes[best];
    if (--sizes[own] == 0) unused.push_back(own);
    for (const Id other : weights.indices_of(vertex)) {
      if (labels[other] != best && std::exchange(queued[other], 1) == 0) queue.push_back(other);
    }
  }
}

/// Parts of the communities, each connected: a vertex that is still alone joins the best part of its own community.
std::vector<Id> refined_parts(const SmallGraph& graph, double chance, Random& random,
                              const std::vector<Id>& labels) {
  const SparseRows& weights = graph.weights;
  std::vector<Id> parts = first_ids(graph.vertices());
  std::vector<double> volumes = graph.volumes;
  std::vector<char> joined(graph.vertices());
  WeightsByLabel links(graph.vertices());
  for (const Id vertex : shuffled(graph.vertices(), random)) {
    if (joined[vertex] != 0) continue;
    for (Index entry = weights.offsets[vertex]; entry < weights.offsets[vertex + 1]; ++entry) {
      if (const Id other = weights.indices[entry]; labels[other] == labels[vertex])
        links.add(parts[other], weights.values[entry]);
    }
    volumes[vertex] = 0;
    parts[vertex] = best_label(links, volumes, chance * graph.volumes[vertex], vertex, 0);
    volumes[parts[vertex]] += graph.volumes[vertex];
    if (parts[vertex] != vertex) joined[parts[vertex]] = 1;
    links.clear();
  }
  return parts;
}

/// `chance` times two volumes is the weight expected between them.
void improve_level(const SmallGraph& graph, double chance, Random& random, std::vector<Id>& labels) {
  move_vertices(graph, chance, random, labels);
  if (renumber(labels) == graph.vertices()) return;
  std::vector<Id> parts = refined_parts(graph, chance, random, labels);
  const Index count = renumber(parts);
  if (count == graph.vertices()) return;
  std::vector<Id> coarse(count);
  for (Id vertex = 0; vertex < graph.vertices(); ++vertex) coarse[parts[vertex]] = labels[vertex];
  improve_level(graph.contracted(parts, count), chance, random, coarse);
  for (Id vertex = 0; vertex < graph.vertices(); ++vertex) labels[vertex] = coarse[parts[vertex]];
}

}  // namespace

Communities find_communities(const SmallGraph& graph, double resolution, std::uint64_t seed) {
  constexpr int passes = 2;  // a third seldom moves a vertex
  Communities found{first_ids(graph.vertices())};
  for (int pass = 0; pass < passes; ++pass) {
    Random random(seed, pass);
    improve_level(graph, resolution / graph.volume(), random, found.labels);
    found.count = renumber(found.labels);
  }
  return found;
}

}  // namespace ensc
