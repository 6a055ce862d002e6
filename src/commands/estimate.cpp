#include "base/stopwatch.hpp"
#include "cluster/choice/models.hpp"
#include "cluster/choice/selection.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "options/validate.hpp"

namespace ensc {
namespace {

/// What follows the solve cannot be sampled. These are typical seconds a point: for the views with their cuts, and
/// for one eigenvector.
constexpr double kViewSeconds = 3e-4;
constexpr double kEigenvectorSeconds = 3e-6;
/// Until k is estimated.
constexpr int kUsualClusters = 20;

}  // namespace

Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering) {
  const Communicator& comm = job.comm;
  validate(options);
  const Stopwatch clock;
  const Points held =
      open_points(job, source, options,
                  {clustering ? clustering_need(comm, options, source.points(), source.features()) : MemoryNeed(),
                   "", nullptr});
  const Slots points =
      give_slots(job, held, source, false, clustering ? slot_order(options) : SlotOrder::direction);
  Solver prepared(job, points.atoms(), points.ids());
  const Model model = clustering ? choose_model(prepared, options, Rules()) : with_default_alpha(options.model);
  Estimate estimate;
  estimate.seconds = comm.max(clock.seconds());
  const SolveForecast sample = prepared.forecast(model, options.search);
  estimate.seconds += sample.seconds;
  estimate.mean_support = sample.mean_support;
  if (clustering && model.alpha != options.model.alpha) estimate.alphas = {*model.alpha};
  if (clustering) {
    estimate.seconds += real(std::ssize(points.ids())) / real(comm.total_threads()) *
                        ((needs_no_views(options) ? 0 : kViewSeconds) +
                         kEigenvectorSeconds * options.clusters.value_or(kUsualClusters));
  }
  if (options.search == Search::exact) prepared.mention_local_search(model);
  MemoryNeed need = held.need + prepared.need_of(options.search);
  const double expected = Solver::expected_support(options.model, points.count(), points.atoms().dimension);
  need.per_rank += collecting_need(comm, points.count(), estimate.mean_support).per_rank -
                   collecting_need(comm, points.count(), expected).per_rank;
  estimate.bytes_per_node = comm.max(need.per_node(comm.node_size()));
  return estimate;
}

}  // namespace ensc
