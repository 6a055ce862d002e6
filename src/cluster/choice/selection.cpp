#include "cluster/choice/selection.hpp"

#include <numeric>

#include "cluster/choice/exploration.hpp"
#include "cluster/choice/levels.hpp"
#include "cluster/choice/near_copies.hpp"
#include "cluster/graph/random_walk.hpp"
#include "cluster/spectral/strays.hpp"
#include "cluster/subspaces/evenness.hpp"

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
void assess(Job& job, const Slots& points, const Finding& finding, Clustering& result) {
  const int clusters = finding.candidates[finding.chosen].clusters;
  result.cluster_stability.assign(clusters, NAN);
  if (finding.persistence == 0) result.verdict = Verdict::no_structure;
  if (finding.agreement.empty()) return;
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(clusters);
  Eigen::ArrayXd sizes = sums;
  for (Index point = 0; point < points.count(); ++point) {
    if (result.labels[point] < 0) continue;
    sums[result.labels[point]] += finding.agreement[place(points.slot_of(point))];
    ++sizes[result.labels[point]];
  }
  std::ranges::copy(sums / sizes.max(1), result.cluster_stability.begin());
  result.stability = sums.sum() / sizes.sum();
  const auto in_subspaces = job.clock.time("subspaces");
  result.verdict =
      finding.candidates[finding.chosen].cutting == Cutting::subspaces
          ? Verdict::strong
          : rules::verdict(result.stability, evenly_filled_dimension(job.comm, points.atoms(), points.ids()),
                           finding.persistence);
}

/// Fills what goes by point. `graph` is one of the walk's.
void describe_points(Job& job, AlphaWalk& walk, Graph graph, const Finding& finding, std::uint64_t seed,
                     Clustering& result) {
  const Slots& points = walk.points();
  const Candidate& chosen = finding.candidates[finding.chosen];
  const VolumeGraph guide = walk.weighted(std::move(graph));
  for (Level& level : find_levels(job, walk, guide, {chosen.clusters, finding.labels}, finding.resolution, seed)) {
    level.labels = points.by_point(level.labels, -1);
    renumber(level.labels);
    if (level.clusters == chosen.clusters) result.labels = level.labels;
    result.levels.push_back(std::move(level));
  }
  std::vector<float> confidence = finding.agreement;
  if (chosen.cutting != Cutting::subspaces) {
    confidence = job.comm.gather(chance_to_stay(guide.graph(), finding.labels, rules::kWalkSteps));
    for (std::size_t slot = 0; slot < confidence.size(); ++slot)
      confidence[slot] *= finding.labels[slot] < 0 ? 0 : finding.agreement.empty() ? 1 : finding.agreement[slot];
  }
  result.confidence = points.by_point<double>({confidence.begin(), confidence.end()}, 0);
  assess(job, points, finding, result);
}

void record_graph(Job& job, const Slots& points, const Graph& graph, MainComponents& parts, Cut& cut,
                  Clustering& result) {
  const auto in_eigenvectors = job.clock.time("eigenvectors");
  result.eigenvalues = cut.embedding.values;
  result.converged = cut.converged;
  result.spectrum = parts.rough_spectrum();
  const auto in_collect = job.clock.time("collect");
  result.affinity = points.in_input_order(graph.weights());
  result.embedding = points.in_input_order(std::exchange(cut.embedding.vectors, {}));
}

/// Each nearly separate part of a graph has an eigenvalue near 1, however small it is.
void warn_if_lopsided(const Communicator& comm, std::span<const Id> labels, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Id label : labels) {
    if (label >= 0) ++sizes[label];
  }
  const Index largest = std::ranges::max(sizes);
  const Index all = std::reduce(sizes.begin(), sizes.end());
  // Unless the other clusters average under half of an even share.
  if (2 * clusters * (all - largest) >= (clusters - 1) * all) return;
  comm.warn(
      Note::Topic::lopsided_cut,
      fmt::format("the plain spectral step put {} of {} points in one cluster, because small components of the "
                  "graph, or nearly separate parts, took its eigenvectors; unless the classes are that uneven, "
                  "give more `eigenvectors`, or leave that option out",
                  largest, all));
}

/// The chosen candidate's plain spectral step. Returns the labels of all slots.
std::vector<Id> cut_spectrally(Job& job, AlphaWalk& walk, const Finding& finding, const ClusterOptions& options,
                               Clustering& result) {
  const Candidate& chosen = finding.candidates[finding.chosen];
  const Graph graph = walk.graph({finding.step}, chosen.affinity);
  const Solve& solve = walk.solve(finding.step);
  GraphCutter cutter(job, walk.points(), graph, solve.linked, options);
  std::optional<Cut> cut = cutter.cut(chosen.eigenvectors);
  if (!cut) refuse_to_cut(solve, options);
  if (cut->strays > 0)
    job.comm.note(fmt::format("{} points in small separate groups joined the cluster whose subspace they fit best",
                              cut->strays));
  warn_if_lopsided(job.comm, cut->labels, chosen.clusters);
  record_graph(job, walk.points(), graph, cutter.parts(), *cut, result);
  return std::move(cut->labels);
}

/// For labels that were found another way.
void record_embedding(Job& job, const Slots& points, const Graph& graph, const Candidate& chosen,
                      std::span<const Id> labels, ClusterOptions options, Clustering& result) {
  const auto in_eigenvectors = job.clock.time("eigenvectors");
  options.clusters = std::min(chosen.clusters, rules::kMostEmbedded);
  MainComponents parts(graph, stray_size(std::ssize(labels), *options.clusters), options, labels);
  Cut cut = parts.embed(chosen.clusters > rules::kMostEmbedded ? rules::kMostEmbedded : chosen.eigenvectors);
  record_graph(job, points, graph, parts, cut, result);
}

}  // namespace

MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points) {
  const int clusters =
      options.clusters.value_or(static_cast<int>(std::min<Index>(options.max_clusters, points / 3)));
  return graph_cut_need(comm, points, std::max(most_eigenvectors(clusters), options.eigenvectors.value_or(0)));
}

ChosenSolve select(Job& job, const Slots& points, ClusterOptions options, const Coefficients* solved,
                   const std::string& variant, Clustering& result) {
  AlphaWalk whole(job, points, options, solved, variant);
  const Index least_groups =
      options.clusters ? rules::kLeastGroupsPerCluster * *options.clusters : options.max_clusters;
  const std::optional<Slots> merged =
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

  if (whole.finish(finding.step, options.search) && !merged && !finding.labels.empty() &&
      chosen.cutting != Cutting::subspaces)
    whole.weighted(whole.graph({finding.step}, options.affinity.value_or(rules::kBroad)))
        .polish(finding.labels, chosen.clusters, finding.resolution);
  if (finding.labels.empty()) {
    const std::vector<Id> labels = cut_spectrally(job, whole, finding, options, result);
    for (const Id point : explored.points().ids()) finding.labels.push_back(labels[place(points.slot_of(point))]);
  } else {
    std::vector<Id> labels;
    for (const Id point : points.ids()) labels.push_back(finding.labels[place(explored.points().slot_of(point))]);
    record_embedding(job, points, whole.graph({finding.step}, chosen.affinity), chosen, labels, options, result);
  }
  describe_points(job, explored, explored.graph({finding.step}, rules::kJudge), finding, options.seed, result);
  result.candidates = std::move(finding.candidates);
  result.chosen = finding.chosen;
  result.counts = std::move(finding.counts);
  return {whole.model(finding.step), std::move(whole.solve(finding.step).solutions)};
}

}  // namespace ensc
