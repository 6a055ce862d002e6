#include "base/stopwatch.hpp"
#include "cluster/choice/alpha_walk.hpp"
#include "cluster/choice/selection.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "options/validate.hpp"

namespace ensc {
namespace {

/// The spectral step cannot be sampled. These are typical seconds per point and graph, and per eigenvector.
constexpr double kGraphSeconds = 3e-6;
constexpr double kEigenvectorSeconds = 1e-6;

}  // namespace

Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering) {
  const Communicator& comm = job.comm;
  validate(options);
  const Stopwatch clock;
  const Points held =
      open_points(job, source, options,
                  {clustering ? clustering_need(comm, options, source.points()) : MemoryNeed(), "", nullptr});
  const Slots points = give_slots(job, held, source);
  Solver prepared(job, points.atoms(), points.ids());
  const WalkPlan plan = clustering ? plan_walk(job, prepared, points, options)
                                   : WalkPlan{{with_default_alpha(options.model)}, options.search, ""};
  const std::vector<Model>& models = plan.models;
  Estimate estimate;
  const double share = static_cast<double>(points.ids().size()) / static_cast<double>(comm.total_threads());
  estimate.seconds = comm.max(clock.seconds());
  std::vector<rules::Step> steps;
  for (const Model& model : models) {
    const SolveForecast sample = prepared.forecast(model, plan.search);
    estimate.seconds += sample.seconds;
    if (models.size() > 1) estimate.alphas.push_back(*model.alpha);
    if (clustering) {
      const int clusters = options.clusters.value_or(rules::kUsualClusters);
      const std::size_t graphs =
          rules::spectral_trials(options, clusters).size() + rules::community_affinities(options).size();
      estimate.seconds += share * static_cast<double>(graphs) * (kGraphSeconds + kEigenvectorSeconds * clusters);
    }
    estimate.mean_support = sample.mean_support;
    steps.push_back({sample.mean_support});
    if (!rules::walks_on(steps)) break;
  }
  const Model& last = models[steps.size() - 1];
  if (plan.search != options.search) estimate.seconds += prepared.forecast(last, Search::exact).seconds;
  if (options.search == Search::exact) prepared.mention_local_search(last);
  MemoryNeed need = held.need + prepared.need_of(plan.search);
  const double expected = Solver::expected_support(options.model, points.count(), points.atoms().dimension);
  need.per_rank += collecting_need(comm, points.count(), estimate.mean_support).per_rank -
                   collecting_need(comm, points.count(), expected).per_rank;
  for (const rules::Step& step : std::span(steps).first(models.size() > 1 ? steps.size() : 0))
    need += solutions_need(comm, points.count(), step.mean_support);
  estimate.bytes_per_node = comm.max(need.per_node(comm.node_size()));
  return estimate;
}

}  // namespace ensc
