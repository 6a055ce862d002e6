#include "cluster/choice/union_search.hpp"

#include <set>

#include "base/sampling.hpp"
#include "cluster/community/resolution.hpp"
#include "cluster/subspaces/misfit.hpp"

namespace ensc {

UnionSearch::UnionSearch(Job& job, AlphaWalk& walk, const ClusterOptions& options)
    : job_(job), walk_(walk), options_(options) {}

Groups UnionSearch::pieces(const CoarseGraph& graph, double resolution) const {
  const auto in_communities = job_.clock.time("communities");
  std::vector<Id> labels = graph.project(job_.comm.compute_each<Id>(
      1, [&](Index) { return find_communities(graph.graph(), resolution, options_.seed).labels; })[0]);
  const Index count = renumber(labels);
  const auto in_subspaces = job_.clock.time("subspaces");
  return group_by_label(first_ids(std::ssize(labels)), labels, count);
}

std::optional<Finding> UnionSearch::look(std::size_t step) {
  if (options_.eigenvectors || options_.clusters == 1 || walk_.points().atoms().is_sparse()) return std::nullopt;
  const Slots& points = walk_.points();
  if (!finder_) finder_.emplace(job_.comm, points.atoms(), points.ids(), points.multiplicities());
  const int clusters = options_.clusters.value_or(2);
  const CoarseGraph graph(walk_.weighted(walk_.graph({step}, rules::kJudge)), clusters);
  const double resolution = std::max(rules::first_resolution(clusters), 0.5);
  Groups all = pieces(graph, resolution);
  if (!finder_->is_promising(all)) return std::nullopt;
  const std::set coarser(all.begin(), all.end());
  for (auto& piece : pieces(graph, rules::kFinerPieces * resolution)) {
    if (!coarser.contains(piece)) all.push_back(std::move(piece));
  }
  std::optional<CleanUnion> found = finder_->find(all, options_.clusters);
  if (!found || found->clusters < 2 || found->clusters > options_.clusters.value_or(options_.max_clusters))
    return std::nullopt;
  job_.comm.note(
      fmt::format("{}: the points lie in a clean union of {} subspaces", walk_.name(step), found->clusters));
  return record(std::move(*found));
}

Finding UnionSearch::record(CleanUnion found) {
  const Slots& points = walk_.points();
  const auto clusters = static_cast<int>(found.clusters);
  const Affinity affinity = options_.affinity.value_or(rules::kJudge);
  const double misfit =
      job_.comm.max(subspace_misfit(job_.comm, points.atoms(), points.ids(), found.labels, clusters));
  Finding finding;
  walk_.walk([&](std::size_t step) -> std::optional<double> {
    const double inside = walk_.weighted(walk_.graph({step}, affinity)).modularity(found.labels, clusters, 0);
    finding.candidates.push_back(
        {walk_.model(step).alpha.value_or(0), affinity, clusters, clusters, misfit, inside, Cutting::subspaces});
    if (inside < finding.candidates[finding.step].score) return std::nullopt;
    finding.step = step;
    return inside < rules::kAmpleInside ? std::optional(misfit) : std::nullopt;
  });
  finding.chosen = static_cast<Index>(finding.step);
  for (Index slot = 0; slot < std::ssize(found.labels); ++slot) {
    if (found.margins[slot] == 0 && !walk_.solve(finding.step).linked.contains(slot)) found.labels[slot] = -1;
  }
  if (!options_.clusters) finding.counts = {{clusters, 1}};
  finding.labels = std::move(found.labels);
  finding.agreement = std::move(found.margins);
  finding.resolution = rules::first_resolution(clusters);
  return finding;
}

}  // namespace ensc
