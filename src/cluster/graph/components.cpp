#include "cluster/graph/components.hpp"

#include "base/disjoint_sets.hpp"

namespace ensc {
namespace {

/// For each local vertex, the root of its component among this rank's edges.
std::vector<Id> local_roots(const Graph& graph) {
  DisjointSets sets(graph.own_and_ghosts());
  const auto& offsets = graph.weights().offsets;
  for (Id i = 0; i < graph.own(); ++i) {
    for (Index entry = offsets[i]; entry < offsets[i + 1]; ++entry) sets.join(i, graph.local_columns()[entry]);
  }
  return std::move(sets).names();
}

}  // namespace

Components find_components(const Graph& graph) {
  const Communicator& comm = graph.comm();
  const std::vector<Id> roots = local_roots(graph);
  // The least vertex of each component spreads across one rank boundary per round.
  std::vector<Id> least(roots.size());
  for (Index i = 0; i < std::ssize(least); ++i) least[i] = static_cast<Id>(graph.global(i));
  for (Index changes = 1; changes > 0;) {
    comm.check_stop();
    const std::vector<Id> before(least.begin(), least.begin() + graph.own());
    for (std::size_t i = 0; i < least.size(); ++i) least[roots[i]] = std::min(least[roots[i]], least[i]);
    for (Index i = 0; i < graph.own(); ++i) least[i] = least[roots[i]];
    graph.fetch_ghosts(least.data());
    changes = comm.total(std::equal(before.begin(), before.end(), least.begin()) ? 0 : 1);
  }
  least.resize(graph.own());
  Components components{comm.gather(least), {}};
  std::vector<Id> counts(components.of.size());
  std::vector<Id> firsts;
  for (const Id first : components.of) {
    if (counts[first]++ == 0) firsts.push_back(first);
  }
  std::ranges::stable_sort(firsts, std::greater(), [&](Id first) { return counts[first]; });
  std::vector<Id>& numbers = counts;
  for (const Id first : firsts)
    components.sizes.push_back(std::exchange(numbers[first], static_cast<Id>(components.sizes.size())));
  for (Id& component : components.of) component = numbers[component];
  return components;
}

}  // namespace ensc
