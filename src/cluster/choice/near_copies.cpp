#include "cluster/choice/near_copies.hpp"

#include "base/sampling.hpp"
#include "cluster/graph/components.hpp"
#include "cluster/subspaces/nearest.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

constexpr Index kCopyProbes = 48;
/// Fewer groups than this for each cluster may be the clusters themselves.
constexpr Index kLeastGroupsPerCluster = 4;
constexpr Index kMostNearCopies = 256;

/// The distance under which points are near copies: inside the jump that at least a third of the probes see among
/// their neighbours' distances. 0 without one.
double near_copy_distance(const Communicator& comm, const Slots& points, Index most_copies, double jump) {
  const std::vector<Id> probes = spread_sample(points.ids(), kCopyProbes);
  const Matrix distances = nearest_distances(comm, points.atoms(), points.ids(), probes, most_copies + 1);
  std::vector<double> before;
  std::vector<double> after;
  for (const auto row : distances.rowwise()) {
    Index last = 0;
    if ((row.tail(most_copies).array() / row.head(most_copies).array().max(1e-9)).maxCoeff(&last) < jump) continue;
    before.push_back(row[last]);
    after.push_back(row[last + 1]);
  }
  if (3 * before.size() < probes.size()) return 0;
  std::ranges::sort(before);
  std::ranges::sort(after);
  // Points along a curve see jumps by chance, at all scales. Those of near copies cross one distance.
  const double inside = before[3 * before.size() / 4];
  const double outside = after[after.size() / 4];
  return outside > 2 * inside ? std::sqrt(inside * outside) : 0;
}

}  // namespace

std::optional<Slots> merge_near_copies(const Slots& points, const Graph& graph, const ClusterOptions& options,
                                       const Rules& rules) {
  const Communicator& comm = points.comm();
  const auto ids = points.ids();
  const Index least_groups = options.clusters ? kLeastGroupsPerCluster * *options.clusters : options.max_clusters;
  const Index most_copies = std::min(kMostNearCopies, std::ssize(ids) / least_groups - 1);
  if (most_copies < 1) return std::nullopt;
  const double reach = comm.max(near_copy_distance(comm, points, most_copies, rules.copy_jump));
  if (reach == 0) return std::nullopt;
  const Components groups = find_components(graph.subgraph([&](Index one, Index other) {
    return distance_at(product_of(points.atoms(), ids[one], ids[other])) < reach;
  }));
  if (std::ssize(groups.sizes) < least_groups) return std::nullopt;
  NodeTeam team(comm);
  const auto same_as = team.allocate<Id>(points.count());
  team.once([&] {
    std::vector<Id> firsts(groups.sizes.size());
    for (Index slot = std::ssize(ids) - 1; slot >= 0; --slot) firsts[groups.of[slot]] = ids[slot];
    for (Id point = 0; point < points.count(); ++point)
      same_as[point] = place(points.slot_of(point)) < 0 ? point : firsts[groups.of[place(points.slot_of(point))]];
  });
  comm.note(fmt::format(
      "many points are near copies, within {:.2g} of each other; clustering one from each of their {} groups",
      reach, groups.sizes.size()));
  return Slots(comm, points.atoms(), same_as, SlotOrder::content);
}

}  // namespace ensc
