#include "cluster/choice/models.hpp"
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
void fit_model(Job& job, const Points& points, const Slots& slots, Clustering& result) {
  const auto in_subspaces = job.clock.time("subspaces");
  std::vector<Id> by_slot;
  for (const Id point : slots.ids()) by_slot.push_back(result.labels[point]);
  const Groups groups = group_by_label(slots.ids(), by_slot, result.candidates[result.chosen].clusters);
  result.subspaces = fit_subspaces(job.comm, slots.atoms(), groups);
  const Groups exemplars = choose_exemplars(slots.atoms(), groups);
  result.exemplars = exemplars_of(job.comm, slots.atoms(), exemplars, result.confidence);
  if (result.view.share > 0) {
    std::vector<Id> ids;
    for (const auto& group : exemplars) ids.insert(ids.end(), group.begin(), group.end());
    const View view = view_of(job.comm, result.view.map, points, ids);
    result.view.exemplars =
        Eigen::Map<const MatrixOf<float>>(view.row(0).data(), std::ssize(ids), view.map.axes.cols());
  }

  measure_assignment(job.comm, result.subspaces, slots.atoms(), result);
  const Range mine = Partition(job.comm, slots.count()).mine();
  result.confidence = std::vector(result.confidence.begin() + mine.begin, result.confidence.begin() + mine.end);
}

OwnSolve solve_own(Job& job, const Points& points, const Slots& slots, const ClusterOptions& options,
                   const Rules& rules) {
  const auto in_solve = job.clock.time("solve");
  Solver solver(job, points.atoms, slots.ids());
  const Model model = choose_model(solver, options, rules);
  std::string purpose;
  if (model.l1_ratio() != options.model.l1_ratio()) {
    job.comm.note(fmt::format("many points are nearly parallel, so lambda is {}, which keeps their rows short",
                              model.l1_ratio()));
    purpose = fmt::format(", lambda {}", model.l1_ratio());
  }
  return {model, solver.solve_and_check({model, options.search, purpose, points.variant})};
}

}  // namespace

Clustering cluster_points(Job& job, const PointSource& source, ClusterOptions options,
                          std::optional<Coefficients> solved, const Rules& rules) {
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
                                    {clustering_need(job.comm, options, source.points(), source.features()),
                                     (solved ? "recluster" : "cluster") + key_of(options), earlier});
  const Slots slots = give_slots(job, points, source, true, slot_order(options));
  require_enough_points(options, std::ssize(slots.ids()), "distinct nonzero points", source.name());

  Clustering result;
  OwnSolve solve = solved ? OwnSolve{solved->model, solutions_of(*solved, slots)}
                          : solve_own(job, points, slots, options, rules);
  select(job, points, slots, solve, options, rules, result);
  if (!result.converged)
    job.comm.warn(
        Note::Topic::not_converged,
        "the eigenvectors did not fully converge, because the graph is a long thin chain; check the clusters");
  fit_model(job, points, slots, result);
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
