#include "cluster/choice/near_copies.hpp"

#include "base/sampling.hpp"
#include "cluster/graph/components.hpp"
#include "cluster/subspaces/nearest.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

/// The distance under which points are near copies: inside the jump that at least a third of the probes see among
/// their neighbours' distances. 0 without one.
double near_copy_distance(const Communicator& comm, const Slots& points, Index most_copies) {
  const std::vector<Id> probes = spread_sample(points.ids(), rules::kCopyProbes);
  const Matrix distances = nearest_distances(comm, points.atoms(), points.ids(), probes, most_copies + 1);
  std::vector<double> before;
  std::vector<double> after;
  for (const auto row : distances.rowwise()) {
    Index last = 0;
    if ((row.tail(most_copies).array() / row.head(most_copies).array().max(1e-9)).maxCoeff(&last) <
        rules::kCopyJump)
      continue;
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

std::optional<Slots> merge_near_copies(Job& job, AlphaWalk& walk, Index least_groups) {
  const Slots& points = walk.points();
  const auto ids = points.ids();
  const Index most_copies = std::min(rules::kMostNearCopies, std::ssize(ids) / least_groups - 1);
  if (most_copies < 1) return std::nullopt;
  const auto in_prepare = job.clock.time("prepare");
  const double reach = job.comm.max(near_copy_distance(job.comm, points, most_copies));
  if (reach == 0) return std::nullopt;
  const Components groups = find_components(walk.graph({0}, rules::kBroad).subgraph([&](Index one, Index other) {
    return distance_at(product_of(points.atoms(), ids[one], ids[other])) < reach;
  }));
  if (std::ssize(groups.sizes) < least_groups) return std::nullopt;
  NodeTeam team(job.comm);
  const auto same_as = team.allocate<Id>(points.count());
  team.once([&] {
    std::vector<Id> firsts(groups.sizes.size(), std::numeric_limits<Id>::max());
    for (std::size_t slot = 0; slot < ids.size(); ++slot)
      firsts[groups.of[slot]] = std::min(firsts[groups.of[slot]], ids[slot]);
    for (Id point = 0; point < points.count(); ++point)
      same_as[point] = place(points.slot_of(point)) < 0 ? point : firsts[groups.of[place(points.slot_of(point))]];
  });
  job.comm.note(fmt::format(
      "many points are near copies, within {:.2g} of each other; clustering one from each of their {} groups",
      reach, groups.sizes.size()));
  return Slots(job.comm, points.atoms(), same_as);
}

}  // namespace ensc
