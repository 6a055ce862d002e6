#include "core/random.hpp"
#include "ensc/ensc.hpp"
#include "job/describe.hpp"
#include "library/run_job.hpp"
#include "pipeline/cluster.hpp"
#include "pipeline/predict.hpp"
#include "pipeline/regress.hpp"
#include "pipeline/solve.hpp"
#include "subspaces/exemplars.hpp"

namespace ensc {

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options, const RunOptions& run) {
  return run_job(comm, run, all_settings(options), [&](Job& job) {
    Clustering result = cluster_points(job, *shared_source(job, points, "the matrix of points"), options);
    if (job.comm.size() > 1) result.exemplars = gather_exemplars(job.comm, result.exemplars);
    return result;
  });
}

Coefficients solve(MPI_Comm comm, const PointsView& points, const SolveOptions& options, const RunOptions& run) {
  return run_job(comm, run, describe(options), [&](Job& job) {
    return solve_points(job, *shared_source(job, points, "the matrix of points"), options);
  });
}

Assignment predict(MPI_Comm comm, const PointsView& points, const Clustering& model, const RunOptions& run) {
  const Coefficients& solved = model.coefficients;
  return run_job(comm, run, fmt::format("{}, data {}", describe(solved.model), solved.input_identity),
                 [&](Job& job) -> Assignment {
                   FittedModel fitted{solved.preprocessing,     solved.model,
                                      model.subspaces,          nullptr,
                                      model.exemplars.labels,   model.exemplars.confidence,
                                      std::ssize(model.labels), 1};
                   if (!model.exemplars.labels.empty())
                     fitted.exemplars = source_of(model.exemplars, model.subspaces.bases.cols());
                   if (!job.comm.agree_on(model.exemplars.labels.size() + scramble(model.subspaces.bases.rows())))
                     refuse("the model differs between ranks; give every rank the same");
                   return predict_points(job, *shared_source(job, points, "the matrix of points"), fitted);
                 });
}

Coefficients regress(MPI_Comm comm, const PointsView& atoms, const PointsView& targets,
                     const RegressOptions& options, const RunOptions& run) {
  return run_job(comm, run, all_settings(options), [&](Job& job) {
    const auto dictionary = shared_source(job, atoms, "the matrix of atoms");
    return regress_targets(job, *dictionary, *shared_source(job, targets, "the matrix of targets"), options);
  });
}

}  // namespace ensc
