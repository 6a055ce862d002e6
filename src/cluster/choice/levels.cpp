#include "cluster/choice/levels.hpp"

#include "base/sampling.hpp"
#include "cluster/community/coarse_graph.hpp"
#include "cluster/community/leiden.hpp"
#include "cluster/community/linkage.hpp"
#include "cluster/community/resolution.hpp"
#include "cluster/spectral/strays.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "kernels/atom_products.hpp"

namespace ensc {
namespace {

constexpr std::array kFactors{4, 2};
constexpr int kFinerTries = 2;

/// The cost of merging two clusters falls with the weight between them, for their volumes. Where the graph says
/// nothing, the mean squared cosine between a few of their points decides.
Matrix merging_costs(const Slots& points, const VolumeGraph& graph, const Level& level) {
  const Index examples = std::clamp<Index>(1000 / level.clusters, 2, 8);
  constexpr double faint = 1e-6;
  std::vector<Id> ids;
  for (const auto& group : group_by_label(points.ids(), level.labels, level.clusters)) {
    for (Index i = 0; i < examples; ++i)
      ids.push_back(group.empty() ? points.ids()[0] : group[i * std::ssize(group) / examples]);
  }
  const SmallGraph between = graph.between(level.labels, level.clusters);
  const double volume = between.volume();
  Matrix costs(level.clusters, level.clusters);
  for (Index one = 0; one < level.clusters; ++one) {
    const Matrix cosines = products_with(points.atoms(), ids,
                                         rows_of(points.atoms(), std::span(ids).subspan(one * examples, examples)));
    for (Index other = 0; other < level.clusters; ++other)
      costs(one, other) = -faint * cosines.middleCols(other * examples, examples).squaredNorm() /
                          static_cast<double>(examples * examples);
    for (Index entry = between.weights.offsets[one]; entry < between.weights.offsets[one + 1]; ++entry) {
      const Id other = between.weights.indices[entry];
      costs(one, other) -= between.weights.values[entry] * volume / (between.volumes[one] * between.volumes[other]);
    }
  }
  graph.graph().comm().adopt_root(costs);
  return costs;
}

Level relabelled(std::vector<Id> labels, std::span<const Id> numbers) {
  for (Id& label : labels) label = label < 0 ? label : numbers[label];
  const auto clusters = static_cast<int>(renumber(labels));
  return {clusters, std::move(labels)};
}

/// Numbers the parts anew, so that each cluster's small parts, and its slots without one, join its largest.
Level without_crumbs(const Level& level, std::vector<Id> parts, Index count, double least_size) {
  std::vector<double> sizes(count);
  for (const Id part : parts) {
    if (part >= 0) ++sizes[part];
  }
  std::vector<Id> largest(level.clusters, -1);
  for (std::size_t slot = 0; slot < parts.size(); ++slot) {
    if (level.labels[slot] < 0 || parts[slot] < 0) continue;
    if (Id& best = largest[level.labels[slot]]; best < 0 || sizes[parts[slot]] > sizes[best]) best = parts[slot];
  }
  for (std::size_t slot = 0; slot < parts.size(); ++slot) {
    const Id label = level.labels[slot];
    if (label >= 0 && parts[slot] >= 0 && sizes[parts[slot]] >= least_size) continue;
    parts[slot] = label < 0 ? -1 : largest[label] >= 0 ? largest[label] : static_cast<Id>(count) + label;
  }
  const auto clusters = static_cast<int>(renumber(parts));
  return {clusters, std::move(parts)};
}

/// Merges the finest level's parts within their clusters, by modularity.
Level halfway(const VolumeGraph& inside, const Level& own, const Level& finest, double resolution) {
  const Index wanted = Index{kFactors[1]} * own.clusters;
  return relabelled(finest.labels,
                    merge_by_modularity(inside.between(finest.labels, finest.clusters), resolution, wanted));
}

}  // namespace

std::vector<Level> find_levels(Job& job, const AlphaWalk& walk, const VolumeGraph& graph, const Level& own,
                               double resolution, std::uint64_t seed) {
  const auto in_communities = job.clock.time("communities");
  std::vector<Level> levels;
  const auto add = [&](Level level) {
    if (levels.empty() || level.clusters > levels.back().clusters) levels.push_back(std::move(level));
  };
  if (own.clusters > 2) {
    const Matrix costs = merging_costs(walk.points(), graph, own);
    for (const int factor : kFactors)
      add(relabelled(own.labels, agglomerate(costs, std::max<Index>(divide_up(own.clusters, factor), 2))));
  }
  add(own);
  const Index slots = std::ssize(own.labels);
  const Index most = Index{kFactors[0]} * own.clusters;
  const VolumeGraph inside = walk.weighted(
      graph.graph().subgraph([&](Index one, Index other) { return own.labels[one] == own.labels[other]; }));
  const CoarseGraph coarse(inside, most);
  const double least_size = std::max(stray_size(slots, most), 2.0);
  const CountWanted wanted{most, least_size / static_cast<double>(slots), std::max(8 * resolution, 1.0),
                           kFinerTries};
  const std::vector<Id> parts = job.comm.compute_each<Id>(1, [&](Index) {
    Communities found = search_resolution(coarse.graph(), wanted, seed);
    merge_surplus(coarse.graph(), wanted, found);
    renumber(found.labels);
    return found.labels;
  })[0];
  Level finest = without_crumbs(own, coarse.project(parts), std::ssize(parts), least_size);
  add(halfway(inside, own, finest, wanted.first_resolution / 2));
  add(std::move(finest));
  return levels;
}

}  // namespace ensc
