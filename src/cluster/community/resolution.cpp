#include "cluster/community/resolution.hpp"

#include <algorithm>
#include <numeric>

#include "base/sampling.hpp"
#include "cluster/community/leiden.hpp"
#include "cluster/community/measures.hpp"

namespace ensc {
namespace {

/// A third pass of the Leiden method seldom moves a vertex.
constexpr int kPasses = 2;

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

}  // namespace

Communities find_communities(const SmallGraph& graph, double resolution, std::uint64_t seed) {
  Communities found{first_ids(graph.vertices()), 0, resolution};
  for (int pass = 0; pass < kPasses; ++pass)
    found.count = improve_communities(graph, resolution, Random(seed, pass), found.labels);
  return found;
}

Communities search_resolution(const SmallGraph& graph, const CountWanted& wanted, std::uint64_t seed) {
  Communities best;
  Index best_count = -1;
  double too_low = 0;
  double too_high = HUGE_VAL;
  double resolution = wanted.first_resolution;
  for (int attempt = 0; attempt < wanted.tries && best_count != wanted.count; ++attempt) {
    Communities found = find_communities(graph, resolution, seed);
    Index count = 0;
    double in_strays = 0;
    for (const double share : volume_shares(graph, found)) {
      count += share >= wanted.least_share ? 1 : 0;
      in_strays += share >= wanted.least_share ? 0 : share;
    }
    const bool enough = count >= wanted.count || in_strays > 0.5;
    if (enough ? best_count < wanted.count || count <= best_count : count > best_count) {
      best = std::move(found);
      best_count = count;
    }
    (enough ? too_high : too_low) = resolution;
    // The count grows about as the square root of the resolution.
    const double ratio = static_cast<double>(wanted.count) / static_cast<double>(std::max<Index>(count, 1));
    const double factor = enough ? std::clamp(0.9 * ratio * ratio, 0.1, 0.9) : std::min(1.1 * ratio * ratio, 10.0);
    resolution = too_low > 0 && too_high < HUGE_VAL ? std::sqrt(too_low * too_high) : resolution * factor;
  }
  return best;
}

Index merge_surplus(const SmallGraph& graph, const CountWanted& wanted, Communities& communities) {
  const SmallGraph between = graph.contracted(communities.labels, communities.count);
  const std::vector<Id> component = merge_by_modularity(between, communities.resolution, 1);
  const std::vector<double> shares = volume_shares(between, {component, between.vertices()});
  const auto is_stray = [&](Id community) { return shares[component[community]] < wanted.least_share; };
  std::vector<Id> main = first_ids(between.vertices());
  for (Id& community : main) community = is_stray(community) ? -1 : community;
  const Index mains = renumber(main);
  const std::vector<Id> merged =
      merge_by_modularity(between.contracted(main, mains), communities.resolution, wanted.count);
  const Id groups = merged.empty() ? 0 : 1 + std::ranges::max(merged);
  for (Id& label : communities.labels) label = is_stray(label) ? groups + component[label] : merged[main[label]];
  communities.count = groups + between.vertices();
  const std::vector<double> sizes = volume_shares(graph, communities);
  std::vector<Id> order = first_ids(groups);
  std::ranges::stable_sort(order, std::greater(), [&](Id group) { return sizes[group]; });
  std::vector<Id> numbers = first_ids(communities.count);
  for (Id place = 0; place < groups; ++place) numbers[order[place]] = place;
  for (Id& label : communities.labels) label = numbers[label];
  return groups;
}

std::vector<double> volume_shares(const SmallGraph& graph, const Communities& communities) {
  std::vector<double> shares(communities.count);
  const double volume = graph.volume();
  for (Index vertex = 0; vertex < graph.vertices(); ++vertex)
    shares[communities.labels[vertex]] += graph.volumes[vertex] / volume;
  return shares;
}

double modularity(const SmallGraph& graph, const Communities& communities) {
  const std::vector<double> across = graph.contracted(communities.labels, communities.count).weights.values;
  return modularity_of(std::accumulate(across.begin(), across.end(), 0.0) / graph.volume(),
                       sum_of_squares(volume_shares(graph, communities)), 1);
}

double agreement(const SmallGraph& graph, const Communities& one, const Communities& other) {
  std::vector<Id> order = first_ids(graph.vertices());
  const auto cell = [&](Id vertex) { return std::pair(one.labels[vertex], other.labels[vertex]); };
  std::ranges::stable_sort(order, {}, cell);
  Communities cells{std::vector<Id>(graph.vertices())};
  for (std::size_t i = 0; i < order.size(); ++i) {
    cells.count += i == 0 || cell(order[i]) != cell(order[i - 1]) ? 1 : 0;
    cells.labels[order[i]] = static_cast<Id>(cells.count - 1);
  }
  const auto together = [&](const Communities& groups) { return sum_of_squares(volume_shares(graph, groups)); };
  return one.count == 1 && other.count == 1 ? 0 : adjusted_rand(together(cells), together(one), together(other));
}

}  // namespace ensc
