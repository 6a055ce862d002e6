#include "cluster/community/resolution.hpp"

#include <algorithm>

#include "base/memory_need.hpp"
#include "base/sampling.hpp"
#include "cluster/community/merge_tree.hpp"

namespace ensc {
namespace {

constexpr int kResolutionTries = 6;

double tiny_volume(const SmallGraph& graph, const CountWanted& wanted) {
  return wanted.tiny_share * graph.volume() / real(wanted.count);
}

SmallGraph within(const SmallGraph& graph, std::span<const Id> walls) {
  SmallGraph inside{{}, graph.volumes};
  for (Id vertex = 0; vertex < graph.vertices(); ++vertex) {
    for (Index entry = graph.weights.offsets[vertex]; entry < graph.weights.offsets[vertex + 1]; ++entry) {
      if (const Id other = graph.weights.indices[entry]; walls[other] == walls[vertex])
        inside.weights.add(other, graph.weights.values[entry]);
    }
    inside.weights.end_row();
  }
  return inside;
}

Communities finer_communities(const SmallGraph& graph, const CountWanted& wanted) {
  for (double resolution = std::max(wanted.resolution_per_group * real(wanted.count), 1.0);
       resolution < real(graph.vertices());) {
    if (Communities found = find_communities(graph, resolution, wanted.seed); found.count >= wanted.count)
      return found;
    resolution *= 2;
  }
  return {first_ids(graph.vertices()), graph.vertices()};
}

}  // namespace

std::vector<Id> cut_at_resolution(const SmallGraph& graph, const CountWanted& wanted) {
  const double tiny = tiny_volume(graph, wanted);
  Communities best;
  Index best_count = graph.vertices();
  double too_low = 0;
  double too_high = HUGE_VAL;
  double resolution = wanted.resolution_per_group * real(wanted.count) / 1.5;
  for (int attempt = 0; attempt < kResolutionTries; ++attempt) {
    Communities found = find_communities(graph, resolution, wanted.seed);
    const Index count = std::ranges::count_if(add_by_label(graph.volumes, found.labels, found.count),
                                              [&](double volume) { return volume >= tiny; });
    if (wanted.count <= count && count <= best_count) {
      best = std::move(found);
      best_count = count;
    }
    if (count == wanted.count) break;
    (count < wanted.count ? too_low : too_high) = resolution;
    // The count grows about as the square root of the resolution.
    const double factor =
        std::clamp(std::pow(real(wanted.count) / real(std::max<Index>(count, 1)), 1.7), 0.25, 4.0);
    resolution = too_low > 0 && too_high < HUGE_VAL ? std::sqrt(too_low * too_high)
                                                    : resolution * factor * (count < wanted.count ? 1.1 : 0.9);
  }
  return best.count == 0 ? cut_by_merging(graph, wanted) : MergeTree(graph, std::move(best), tiny).at(wanted.count);
}

std::vector<Id> cut_by_merging(const SmallGraph& graph, const CountWanted& wanted, std::span<const Id> walls) {
  Communities finer =
      walls.empty() ? finer_communities(graph, wanted) : finer_communities(within(graph, walls), wanted);
  return MergeTree(graph, std::move(finer), tiny_volume(graph, wanted), walls).at(wanted.count);
}

}  // namespace ensc
