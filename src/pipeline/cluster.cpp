#include "pipeline/cluster.hpp"

#include "choice/selection.hpp"
#include "comm/partition.hpp"
#include "job/open_points.hpp"
#include "job/validate.hpp"
#include "subspaces/exemplars.hpp"
#include "subspaces/subspaces.hpp"

namespace ensc {
namespace {

void require_enough_points(const ClusterOptions& options, Index points, std::string_view kind,
                           const std::string& name) {
  if (options.clusters.value_or(1) > points)
    refuse("cannot make {} clusters from the {} {} of {}; give a smaller `clusters`", *options.clusters, points,
           kind, name);
  if (options.eigenvectors.value_or(1) > points)
    refuse("the {} {} of {} do not have {} eigenvectors; give fewer", points, kind, name, *options.eigenvectors);
}

/// What a journal is tied to. Checkpoints of format 1 name the default limit on k as 64, and no record depends on
/// it.
std::string journal_settings(ClusterOptions options, bool reuses_solve) {
  constexpr int named_default = 64;
  if (options.max_clusters == ClusterOptions().max_clusters) options.max_clusters = named_default;
  return describe(options) + (reuses_solve ? ", reused solve" : "");
}

}  // namespace

Clustering cluster_points(Job& job, const PointSource& source, const ClusterOptions& options,
                          std::optional<Coefficients> solved) {
  validate(options);
  if (source.points() > 0) require_enough_points(options, source.points(), "points", source.name());
  const std::string settings = journal_settings(options, solved.has_value());
  const PointSet points =
      open_points(job, source, options,
                  {clustering_need(job.comm, options, source.points()), settings, solved ? &*solved : nullptr});
  if (!points.swamping().empty() && points.copies() > std::ssize(points.ids()))
    refuse("most points cannot be told apart, because {}", points.swamping());
  require_enough_points(options, std::ssize(points.ids()), "distinct nonzero points", source.name());

  Selection selection = select(job, points, options, solved ? &*solved : nullptr);
  if (!selection.converged)
    job.comm.warn(Note::Topic::not_converged,
                  "the eigenvectors did not fully converge, because the graph is a long thin chain; check the "
                  "clusters");

  job.clock.enter("subspaces");
  Clustering result;
  result.labels = std::move(selection.labels);
  result.missing_points = std::ssize(points.points().missing);
  std::vector<Id> by_slot;
  for (const Id point : points.ids()) by_slot.push_back(result.labels[point]);
  const Groups groups = group_by_label(points.ids(), by_slot, selection.candidates[selection.chosen].clusters);
  result.subspaces = fit_subspaces(job.comm, points.atoms(), groups);
  result.exemplars = choose_exemplars(job.comm, points.atoms(), groups, selection.confidence);
  measure_assignment(job.comm, result.subspaces, points.atoms(), result);

  job.clock.enter("collect");
  const Range mine = Partition(job.comm, points.count()).mine();
  result.confidence.assign(selection.confidence.begin() + mine.begin, selection.confidence.begin() + mine.end);
  result.levels = std::move(selection.levels);
  result.stability = selection.stability;
  result.cluster_stability = std::move(selection.cluster_stability);
  result.verdict = selection.verdict;
  result.affinity = points.in_input_order(std::exchange(selection.affinity, {}));
  result.embedding = points.in_input_order(std::exchange(selection.embedding.vectors, {}));
  result.eigenvalues = selection.embedding.values;
  result.spectrum = selection.spectrum;
  result.converged = selection.converged;
  result.coefficients =
      solved ? std::move(*solved)
             : points.in_input_order(std::move(selection.solutions), selection.model, options.search);
  result.coefficients.missing_points = result.missing_points;
  result.coefficients.preprocessing.feature_names = source.feature_names;
  result.candidates = std::move(selection.candidates);
  result.chosen = selection.chosen;
  result.counts = std::move(selection.counts);
  result.coefficients.phases = job.clock.report();
  return result;
}

}  // namespace ensc
