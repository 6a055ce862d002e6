// The public entry points.

#include "base/random.hpp"
#include "cluster/subspaces/exemplars.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "options/settings.hpp"
#include "points/held/copies.hpp"
#include "points/prepare/preprocess.hpp"
#include "points/source/in_memory.hpp"
#include "points/source/survey.hpp"

namespace ensc {
namespace {

/// `settings` is all that decides the answer, which ranks must agree on.
template <class Work>
auto run_job(MPI_Comm parent, const RunOptions& run, const std::string& settings, Work work) {
  Communicator comm(parent, run);
  if (!comm.agree_on(std::hash<std::string>()(settings) + (run.journal != nullptr ? 1 : 0)))
    refuse("the options differ between ranks, or the model does; give every rank the same");
  Job job{comm, run.journal};
  auto result = work(job);
  comm.ignore_stops();
  comm.check_stop();  // for what the last callbacks threw
  return result;
}

/// Each rank reads parts of its own copy, so ranks with different matrices would give a silently wrong answer.
std::unique_ptr<PointSource> shared_source(const Job& job, const PointsView& points,
                                           const char* name = "the matrix of points") {
  std::unique_ptr<PointSource> source;
  std::uint64_t identity = 0;
  job.comm.together([&] {
    source = source_of(points, name);
    if (job.comm.size() == 1) return;
    identity = identity_of(Communicator(MPI_COMM_NULL, {job.comm.loop_threads(), {}, {}, {}}), *source) +
               std::hash<std::string>()(fmt::format("{} {}", points.grid_columns(), points.feature_names()));
  });
  if (!job.comm.agree_on(identity)) refuse("{} differs between ranks; give every rank the whole of it", name);
  return source;
}

std::string agreement_on_model(const FittedModel& fitted) {
  SolveOptions options;
  options.model = fitted.model;
  options.prepare = fitted.preprocessing.prepared.options;
  return fmt::format("{} {} {} {}", agreement_on(options), fitted.preprocessing.features,
                     fitted.subspaces.dimensions, fitted.exemplar_labels);
}

}  // namespace

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options),
                 [&](Job& job) { return cluster_points(job, *shared_source(job, points), options); });
}

Clustering cluster(MPI_Comm comm, const PointSource& points, const ClusterOptions& options, const RunOptions& run,
                   std::optional<Coefficients> solved) {
  return run_job(comm, run, agreement_on(options) + (solved ? fmt::format("{}", solved->nonzeros) : ""),
                 [&](Job& job) { return cluster_points(job, points, options, std::move(solved)); });
}

Coefficients solve(MPI_Comm comm, const PointsView& points, const SolveOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options),
                 [&](Job& job) { return solve_points(job, *shared_source(job, points), options); });
}

Coefficients solve(MPI_Comm comm, const PointSource& points, const SolveOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options), [&](Job& job) { return solve_points(job, points, options); });
}

FittedModel model_of(const Clustering& clustering) {
  const Exemplars& exemplars = clustering.exemplars;
  return {clustering.coefficients.preprocessing,
          clustering.coefficients.model,
          clustering.subspaces,
          exemplars.labels.empty() ? nullptr : source_of(exemplars, clustering.subspaces.bases.cols()),
          exemplars.labels,
          exemplars.confidence,
          clustering.view};
}

Prediction predict(MPI_Comm comm, const PointsView& points, const Clustering& model, const RunOptions& run) {
  return predict(comm, points, model_of(model), run);
}

Prediction predict(MPI_Comm comm, const PointsView& points, const FittedModel& model, const RunOptions& run) {
  return run_job(comm, run, agreement_on_model(model),
                 [&](Job& job) { return predict_points(job, *shared_source(job, points), model); });
}

Prediction predict(MPI_Comm comm, const PointSource& points, const FittedModel& model, const RunOptions& run) {
  return run_job(comm, run, agreement_on_model(model),
                 [&](Job& job) { return predict_points(job, points, model); });
}

Coefficients regress(MPI_Comm comm, const PointsView& atoms, const PointsView& targets,
                     const RegressOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options), [&](Job& job) {
    const auto dictionary = shared_source(job, atoms, "the matrix of atoms");
    return regress_targets(job, *dictionary, *shared_source(job, targets, "the matrix of targets"), options);
  });
}

Coefficients regress(MPI_Comm comm, const PointSource& atoms, const PointSource& targets,
                     const RegressOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options),
                 [&](Job& job) { return regress_targets(job, atoms, targets, options); });
}

Evaluation evaluate(MPI_Comm comm, const PointSource& points, const Truth& truth, const StoredResult& result,
                    bool theory, const RunOptions& run) {
  return run_job(comm, run, theory ? "theory" : "",
                 [&](Job& job) { return evaluate_result(job, points, truth, result, theory); });
}

Estimate estimate(MPI_Comm comm, const PointSource& points, const ClusterOptions& options, const RunOptions& run) {
  return run_job(comm, run, agreement_on(options),
                 [&](Job& job) { return estimate_job(job, points, options, true); });
}

Estimate estimate(MPI_Comm comm, const PointSource& points, const SolveOptions& options, const RunOptions& run) {
  ClusterOptions whole;
  static_cast<SolveOptions&>(whole) = options;
  return run_job(comm, run, agreement_on(options),
                 [&](Job& job) { return estimate_job(job, points, whole, false); });
}

Index inspect(MPI_Comm comm, const PointSource& points, const RunOptions& run) {
  return run_job(comm, run, "", [&](Job& job) {
    const Points held = load_points(job.comm, points, SolveOptions(), in_any_form(census_need(points.points())));
    give_slots(job, held, points);
    return std::ssize(held.missing);
  });
}

}  // namespace ensc
