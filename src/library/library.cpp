#include "core/random.hpp"
#include "data/survey.hpp"
#include "ensc/ensc.hpp"
#include "job/describe.hpp"
#include "pipeline/cluster.hpp"
#include "pipeline/predict.hpp"
#include "pipeline/regress.hpp"
#include "pipeline/solve.hpp"
#include "subspaces/exemplars.hpp"

namespace ensc {
namespace {

/// `settings` describes all that decides the answer, which ranks must agree on.
template <class Work>
auto run_job(MPI_Comm parent, const RunOptions& run, const std::string& settings, Work work) {
  Communicator comm(parent, run);
  if (!comm.agree_on(std::hash<std::string>()(settings)))
    refuse("the options differ between ranks; give every rank the same");
  Journal no_journal;
  Job job{comm, no_journal};
  auto result = work(job);
  comm.ignore_stops();
  comm.check_stop();  // for what the last callbacks threw
  return result;
}

/// Each rank reads parts of its own copy, so ranks with different matrices would give a silently wrong answer.
void require_same(const Job& job, const PointSource& source) {
  if (job.comm.size() == 1) return;
  std::uint64_t identity = 0;
  job.comm.together([&] {
    identity = identity_of(Communicator(MPI_COMM_SELF, {job.comm.loop_threads(), {}, {}, {}}), source);
  });
  if (!job.comm.agree_on(identity))
    refuse("{} differs between ranks; give every rank the whole of it", source.name());
}

std::unique_ptr<PointSource> shared_source(const Job& job, const PointsView& points, const std::string& name) {
  std::unique_ptr<PointSource> source;
  job.comm.together([&] { source = source_of(points, name); });
  require_same(job, *source);
  return source;
}

}  // namespace

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options, const RunOptions& run) {
  return run_job(comm, run, describe(options), [&](Job& job) {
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
  const std::string settings = fmt::format("{}, penalty {}, p {}, normalize {}", describe(options.model),
                                           static_cast<int>(options.penalty), options.p, options.normalize);
  return run_job(comm, run, fmt::format("{}, nonzeros {}", settings, options.model.nonzeros), [&](Job& job) {
    const auto dictionary = shared_source(job, atoms, "the matrix of atoms");
    return regress_targets(job, *dictionary, *shared_source(job, targets, "the matrix of targets"), options);
  });
}

}  // namespace ensc
