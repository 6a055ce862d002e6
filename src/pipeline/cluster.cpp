#include "pipeline/cluster.hpp"

#include "choice/selection.hpp"
#include "choice/strays.hpp"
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

/// Renumbers the slots' labels by each cluster's first member, and returns the labels of all points.
std::vector<Id> label_points(const PointSet& points, Index clusters, std::vector<Id>& by_slot) {
  std::vector<Id> numbers(clusters, -1);
  std::vector<Id> labels(points.count(), -1);
  Id next = 0;
  for (Index point = 0; point < points.count(); ++point) {
    if (points.slot_of(point) < 0 || by_slot[points.slot_of(point)] < 0) continue;
    Id& number = numbers[by_slot[points.slot_of(point)]];
    labels[point] = number < 0 ? number = next++ : number;
  }
  for (std::size_t slot = 0; slot < by_slot.size(); ++slot) by_slot[slot] = labels[points.ids()[slot]];
  return labels;
}

}  // namespace

Clustering cluster_points(Job& job, const PointSource& source, const ClusterOptions& options,
                          std::optional<Coefficients> solved) {
  validate(options);
  if (source.points() > 0) require_enough_points(options, source.points(), "points", source.name());
  const std::string settings = describe(options) + (solved ? ", reused solve" : "");
  const PointSet points =
      open_points(job, source, options,
                  {clustering_need(job.comm, options, source.points()), settings, solved ? &*solved : nullptr});
  if (!points.swamping().empty() && points.copies() > std::ssize(points.ids()))
    refuse("most points cannot be told apart, because {}", points.swamping());
  require_enough_points(options, std::ssize(points.ids()), "distinct nonzero points", source.name());

  Selection selection = select(job, points, options, solved ? &*solved : nullptr);
  if (selection.cut.strays > 0)
    job.comm.note(fmt::format("{} points in small separate groups joined the cluster whose subspace they fit best",
                              selection.cut.strays));
  if (!selection.cut.converged)
    job.comm.warn(Note::Topic::not_converged,
                  "the eigenvectors did not fully converge, because the graph is a long thin chain; check the "
                  "clusters");

  job.clock.enter("eigenvectors");
  Clustering result;
  const int clusters = selection.candidates[selection.chosen].clusters;
  result.spectrum = rough_spectrum(*selection.graph, stray_size(points.partition().rows(), clusters),
                                   GraphCutter::most_eigenvectors(clusters) + 2, options.seed);

  job.clock.enter("subspaces");
  result.converged = selection.cut.converged;
  result.missing_points = std::ssize(points.points().missing);
  result.labels = label_points(points, clusters, selection.cut.labels);
  const Groups groups = group_by_label(points.ids(), selection.cut.labels, clusters);
  result.subspaces = fit_subspaces(job.comm, points.atoms(), groups);
  result.exemplars = choose_exemplars(job.comm, points.atoms(), groups);
  measure_assignment(job.comm, result.subspaces, points.atoms(), result);

  job.clock.enter("collect");
  result.affinity = points.in_input_order(std::exchange(selection.graph, nullptr)->weights());
  result.embedding = points.in_input_order(std::exchange(selection.cut.embedding.vectors, {}));
  result.eigenvalues = selection.cut.embedding.values;
  result.coefficients = solved
                            ? std::move(*solved)
                            : points.in_input_order(std::move(selection.solve->solutions), selection.solve->model);
  result.coefficients.missing_points = result.missing_points;
  result.coefficients.preprocessing.feature_names = source.feature_names;
  result.candidates = std::move(selection.candidates);
  result.chosen = selection.chosen;
  result.counts = std::move(selection.counts);
  result.coefficients.phases = job.clock.report();
  return result;
}

}  // namespace ensc
