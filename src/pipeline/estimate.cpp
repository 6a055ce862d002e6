#include "pipeline/estimate.hpp"

#include "pipeline/cluster.hpp"
#include "pipeline/selection.hpp"
#include "pipeline/solve.hpp"

namespace ensc {
namespace {

struct Sample {
  double seconds_per_point;  // on one thread
  double mean_support;
};

/// Every thread solves runs of neighbouring slots, as in the job. The sample grows until it is long enough to time.
Sample sample_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids) {
  for (Index count = 4;; count *= 4) {
    count = std::min(count, std::ssize(ids));
    const std::vector<Task> tasks = sample_tasks(ids, count, std::max<Index>(count / 16, 1));
    std::atomic<Index> nonzeros = 0;
    const Stopwatch clock;
    comm.for_each(comm.threads(), [&](Index) {
      for (const Solution& solution : solve_here(solver, tasks)) nonzeros += std::ssize(solution.atoms);
    });
    const double seconds = comm.max(clock.seconds());
    if (seconds > 0.3 || count == std::ssize(ids))
      return {seconds / static_cast<double>(count),
              comm.max(static_cast<double>(nonzeros) / static_cast<double>(count * comm.threads()))};
  }
}

}  // namespace

Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering) {
  const Communicator& comm = job.comm;
  const Stopwatch clock;
  const PointSet points =
      open_points(job, source, options, {clustering ? clustering_bytes_per_point(comm, options) : 0, "", nullptr});
  const std::vector<Model> models =
      clustering ? AlphaWalk::models(options.model) : std::vector{with_default_alpha(options.model)};
  Coder coder(job, points.atoms(), points.ids());
  Estimate estimate;
  const double share = static_cast<double>(points.ids().size()) / static_cast<double>(comm.total_threads());
  for (const Model& model : models) {
    const BatchSolver solver = coder.solver(model);
    if (&model == models.data()) estimate.seconds = comm.max(clock.seconds());
    const Sample sample = sample_solve(comm, solver, points.ids());
    estimate.seconds += share * sample.seconds_per_point;
    if (models.size() > 1) estimate.alphas.push_back(*model.alpha);
    if (clustering) {
      // The spectral step cannot be sampled. These are typical seconds per point and graph, and per eigenvector.
      const auto graphs = static_cast<double>(candidate_affinities(options, sample.mean_support).size());
      estimate.seconds += share * graphs * (3e-6 + 1e-6 * options.clusters.value_or(options.max_clusters));
    }
    // A walk seldom goes past its fifth step.
    if (AlphaWalk::is_dense(sample.mean_support, std::exchange(estimate.mean_support, sample.mean_support)) ||
        estimate.alphas.size() == 5)
      break;
  }
  MemoryNeed need = points.points().need;
  need.per_rank +=
      static_cast<double>(points.count()) / comm.size() * Coder::kBytesPerNonzero *
      (estimate.mean_support - Coder::expected_support(options.model, points.count(), points.atoms().dimension));
  estimate.bytes_per_node = comm.max(need.per_node(comm));
  return estimate;
}

}  // namespace ensc
