#include "cluster/choice/selection.hpp"
#include "cluster/subspaces/exemplars.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "options/settings.hpp"
#include "options/validate.hpp"
#include "parallel/partition.hpp"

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

/// What predict() needs. The result has the confidence of all points, and is left with this rank's share.
void fit_model(Job& job, const Slots& slots, Clustering& result) {
  const auto in_subspaces = job.clock.time("subspaces");
  std::vector<Id> by_slot;
  for (const Id point : slots.ids()) by_slot.push_back(result.labels[point]);
  const Groups groups = group_by_label(slots.ids(), by_slot, result.candidates[result.chosen].clusters);
  result.subspaces = fit_subspaces(job.comm, slots.atoms(), groups);
  result.exemplars = choose_exemplars(job.comm, slots.atoms(), groups, result.confidence);
  measure_assignment(job.comm, result.subspaces, slots.atoms(), result);
  const Range mine = Partition(job.comm, slots.count()).mine();
  result.confidence = std::vector(result.confidence.begin() + mine.begin, result.confidence.begin() + mine.end);
}

}  // namespace

Clustering cluster_points(Job& job, const PointSource& source, ClusterOptions options,
                          std::optional<Coefficients> solved) {
  if (solved) {
    const Range mine = Partition(job.comm, solved->targets).mine();
    if (solved->command == "regress" ||
        job.comm.total(solved->first != mine.begin || solved->rows.rows() != mine.size() ? 1 : 0) > 0)
      refuse("the earlier solve must be one of self-expression, shared among as many ranks");
    adopt_settings(table_of(options), solved->settings);
  }
  validate(options);
  if (source.points() > 0) require_enough_points(options, source.points(), "points", source.name());
  const Coefficients* earlier = solved ? &*solved : nullptr;
  const Points points = open_points(job, source, options,
                                    {clustering_need(job.comm, options, source.points()),
                                     (solved ? "recluster" : "cluster") + key_of(options), earlier});
  const Slots slots = give_slots(job, points, source, true);
  require_enough_points(options, std::ssize(slots.ids()), "distinct nonzero points", source.name());

  Clustering result;
  ChosenSolve solve = [&] {
    const auto in_communities = job.clock.time("communities");
    return select(job, slots, options, earlier, points.variant, result);
  }();
  if (!result.converged)
    job.comm.warn(
        Note::Topic::not_converged,
        "the eigenvectors did not fully converge, because the graph is a long thin chain; check the clusters");
  fit_model(job, slots, result);
  Coefficients& coefficients = result.coefficients =
      solved ? std::move(*solved)
             : self_expression_of(job, points, slots, std::move(solve.solutions), solve.model, options.search);
  coefficients.missing_points = result.missing_points = std::ssize(points.missing);
  coefficients.preprocessing.feature_names = source.feature_names;

  const Candidate& chosen = result.candidates[result.chosen];
  options.model = coefficients.model;
  options.reduce = static_cast<int>(points.preprocessing.projection.cols());
  options.clusters = chosen.clusters;
  options.affinity = chosen.affinity;
  options.eigenvectors = chosen.eigenvectors;
  record_job(job, "cluster", settings_in(table_of(options)), source, coefficients);
  return result;
}

}  // namespace ensc
