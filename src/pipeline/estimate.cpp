#include "pipeline/estimate.hpp"

#include "choice/alpha_walk.hpp"
#include "choice/selection.hpp"
#include "job/open_points.hpp"

namespace ensc {
namespace {

constexpr Index kSampleRuns = 16;
constexpr double kSampleSeconds = 0.3;
/// The spectral step cannot be sampled. These are typical seconds per point and graph, and per eigenvector.
constexpr double kGraphSeconds = 3e-6;
constexpr double kEigenvectorSeconds = 1e-6;
constexpr int kUsualClusters = 20;

struct Sample {
  double seconds_per_point;  // on one thread
  double mean_support;
};

/// Every thread solves runs of neighbouring slots, as in the job. The sample grows until it is long enough to time.
Sample sample_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids) {
  for (Index count = 4;; count *= 4) {
    count = std::min(count, std::ssize(ids));
    std::atomic<Index> nonzeros = 0;
    const Stopwatch clock;
    comm.for_each(comm.threads(), [&](Index) {
      nonzeros += count_sample_nonzeros(solver, ids, count, std::max<Index>(count / kSampleRuns, 1));
    });
    const double seconds = comm.max(clock.seconds());
    if (seconds > kSampleSeconds || count == std::ssize(ids))
      return {seconds / static_cast<double>(count),
              comm.max(static_cast<double>(nonzeros) / static_cast<double>(count * comm.threads()))};
  }
}

}  // namespace

Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering) {
  const Communicator& comm = job.comm;
  const Stopwatch clock;
  const PointSet points =
      open_points(job, source, options,
                  {clustering ? clustering_need(comm, options, source.points()) : MemoryNeed(), "", nullptr});
  const std::vector<Model> models =
      clustering ? AlphaWalk::models(options.model) : std::vector{with_default_alpha(options.model)};
  PreparedAtoms prepared(job, points.atoms(), points.ids());
  Estimate estimate;
  const double share = static_cast<double>(points.ids().size()) / static_cast<double>(comm.total_threads());
  std::vector<rules::Step> steps;
  for (const Model& model : models) {
    const BatchSolver solver = prepared.solver(model);
    if (&model == models.data()) estimate.seconds = comm.max(clock.seconds());
    const Sample sample = sample_solve(comm, solver, points.ids());
    estimate.seconds += share * sample.seconds_per_point;
    if (models.size() > 1) estimate.alphas.push_back(*model.alpha);
    if (clustering) {
      const int clusters = options.clusters.value_or(kUsualClusters);
      const std::size_t graphs =
          rules::spectral_trials(options, clusters).size() + rules::community_affinities(options).size();
      estimate.seconds += share * static_cast<double>(graphs) * (kGraphSeconds + kEigenvectorSeconds * clusters);
    }
    estimate.mean_support = sample.mean_support;
    steps.push_back({sample.mean_support});
    if (!rules::walks_on(steps)) break;
  }
  MemoryNeed need = points.points().need;
  const double expected = budget::expected_support(options.model, points.count(), points.atoms().dimension);
  need.per_rank += budget::coefficients(comm, points.count(), estimate.mean_support).per_rank -
                   budget::coefficients(comm, points.count(), expected).per_rank;
  if (models.size() > 1) need += budget::kept_coefficients(comm, points.count(), estimate.mean_support);
  estimate.bytes_per_node = comm.max(need.per_node(comm));
  return estimate;
}

}  // namespace ensc
