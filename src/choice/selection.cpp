#include "choice/selection.hpp"

#include "choice/exploration.hpp"
#include "choice/levels.hpp"
#include "choice/near_copies.hpp"
#include "graph/random_walk.hpp"
#include "subspaces/evenness.hpp"

namespace ensc {
namespace {

[[noreturn]] void refuse_to_cut(const Solve& solve, const ClusterOptions& options) {
  const char* const hint = options.model.gamma ? ", or a larger `gamma`" : "";
  if (solve.mean_support == 0) {
    refuse(
        "no point helps to express another, so there is nothing to cluster by; give points that are not all "
        "on one line or at right angles to each other{}",
        hint);
  }
  refuse("the coefficients link fewer points than the {} clusters asked for; give a smaller `clusters`{}",
         options.clusters.value_or(1), hint);
}

/// Sets the stabilities and the verdict, from the agreement of each slot.
void assess(Job& job, const PointSet& points, const Finding& finding, Selection& selection) {
  const int clusters = finding.candidates[finding.chosen].clusters;
  selection.cluster_stability.assign(clusters, NAN);
  if (finding.persistence == 0) selection.verdict = Verdict::no_structure;
  if (finding.agreement.empty()) return;
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(clusters);
  Eigen::ArrayXd sizes = sums;
  for (Index point = 0; point < points.count(); ++point) {
    if (selection.labels[point] < 0) continue;
    sums[selection.labels[point]] += finding.agreement[points.slot_of(point)];
    ++sizes[selection.labels[point]];
  }
  std::ranges::copy(sums / sizes.max(1), selection.cluster_stability.begin());
  selection.stability = sums.sum() / sizes.sum();
  job.clock.enter("subspaces");
  selection.verdict =
      finding.candidates[finding.chosen].cutting == Cutting::subspaces
          ? Verdict::strong
          : rules::verdict(selection.stability, evenly_filled_dimension(job.comm, points.atoms(), points.ids()),
                           finding.persistence);
}

/// Fills what goes by point. `graph` is one of the walk's.
void describe_points(Job& job, AlphaWalk& walk, Graph graph, const Finding& finding, std::uint64_t seed,
                     Selection& selection) {
  const PointSet& points = walk.points();
  const Candidate& chosen = finding.candidates[finding.chosen];
  const VolumeGraph guide = walk.weighted(std::move(graph));
  for (Level& level : find_levels(job, walk, guide, {chosen.clusters, finding.labels}, finding.resolution, seed)) {
    level.labels = points.by_point(level.labels, -1);
    renumber(level.labels);
    if (level.clusters == chosen.clusters) selection.labels = level.labels;
    selection.levels.push_back(std::move(level));
  }
  std::vector<float> confidence = finding.agreement;
  if (chosen.cutting != Cutting::subspaces) {
    confidence = job.comm.gather(chance_to_stay(guide.graph(), finding.labels, rules::kWalkSteps));
    for (std::size_t slot = 0; slot < confidence.size(); ++slot)
      confidence[slot] *= finding.labels[slot] < 0 ? 0 : finding.agreement.empty() ? 1 : finding.agreement[slot];
  }
  selection.confidence = points.by_point(confidence, 0.0F);
  assess(job, points, finding, selection);
}

}  // namespace

MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points) {
  const int clusters = options.clusters.value_or(std::min(options.max_clusters, rules::kUsualClusters));
  return budget::graph_cut(comm, points,
                           std::max(rules::most_eigenvectors(clusters), options.eigenvectors.value_or(0)));
}

Selection select(Job& job, const PointSet& points, ClusterOptions options, const Coefficients* solved) {
  AlphaWalk whole(job, points, options, solved);
  const Index least_groups =
      options.clusters ? rules::kLeastGroupsPerCluster * *options.clusters : options.max_clusters;
  const std::optional<PointSet> merged =
      options.eigenvectors || options.clusters == 1 ? std::nullopt : merge_near_copies(job, whole, least_groups);
  std::optional<AlphaWalk> without_copies;
  AlphaWalk& explored = merged ? without_copies.emplace(whole, *merged) : whole;
  Finding finding = explore(job, explored, options);
  if (finding.candidates.empty()) refuse_to_cut(explored.solve(0), options);
  const Candidate chosen = finding.candidates[finding.chosen];
  options.clusters = chosen.clusters;
  if (finding.candidates.size() > 1)
    job.comm.note(fmt::format("the best of {} candidates has {}, affinity {}", finding.candidates.size(),
                              whole.name(finding.step), chosen.affinity.name()));

  Selection selection;
  if (whole.finish(finding.step, options.search) && !merged && !finding.labels.empty() &&
      chosen.cutting != Cutting::subspaces)
    whole.weighted(whole.graph({finding.step}, options.affinity.value_or(rules::kBroad)))
        .polish(finding.labels, chosen.clusters, finding.resolution);
  Solve& solve = whole.solve(finding.step);
  {
    const Graph graph = whole.graph({finding.step}, chosen.affinity);
    if (!finding.labels.empty()) options.clusters = std::min(chosen.clusters, rules::kMostEmbedded);
    GraphCutter cutter(job, points, graph, solve.linked, options);
    std::optional<Cut> cut =
        finding.labels.empty()
            ? cutter.cut(chosen.eigenvectors)
            : cutter.embed(chosen.clusters > rules::kMostEmbedded ? rules::kMostEmbedded : chosen.eigenvectors);
    if (!cut) refuse_to_cut(solve, options);
    if (cut->strays > 0)
      job.comm.note(fmt::format(
          "{} points in small separate groups joined the cluster whose subspace they fit best", cut->strays));
    for (const Id point : finding.labels.empty() ? explored.points().ids() : std::span<const Id>())
      finding.labels.push_back(cut->labels[points.slot_of(point)]);
    selection.embedding = std::move(cut->embedding);
    selection.converged = cut->converged;
    selection.spectrum = cutter.rough_spectrum();
    selection.affinity = graph.weights();
  }
  describe_points(job, explored, explored.graph({finding.step}, rules::kJudge), finding, options.seed, selection);
  selection.model = whole.model(finding.step);
  selection.solutions = std::move(solve.solutions);
  selection.candidates = std::move(finding.candidates);
  selection.chosen = finding.chosen;
  selection.counts = std::move(finding.counts);
  return selection;
}

}  // namespace ensc
