#include "pipeline/solve.hpp"

#include "coding/survey.hpp"
#include "pipeline/coder.hpp"
#include "pipeline/validate.hpp"

namespace ensc {

std::string describe(const Model& model, bool self_expression) {
  if (model.method == Method::omp) return fmt::format("omp, nonzeros {}", model.nonzeros);
  const std::string weight = model.gamma   ? fmt::format("gamma {}", *model.gamma)
                             : model.alpha ? fmt::format("alpha {}", *model.alpha)
                                           : "alpha auto";
  return fmt::format("lambda {}, {}{}", model.lambda, weight,
                     model.lambda == 0 && self_expression ? fmt::format(", nonzeros {}", model.nonzeros) : "");
}

std::string describe(const SolveOptions& options) {
  return fmt::format("{}, affine {}, reduce {}, seed {}", describe(options.model), options.affine, options.reduce,
                     options.seed);
}

std::string describe(const ClusterOptions& options) {
  return fmt::format("{}, k {}, max-clusters {}, affinity {}, eigenvectors {}, restarts {}",
                     describe(static_cast<const SolveOptions&>(options)), options.clusters.value_or(0),
                     options.max_clusters, options.affinity ? options.affinity->name() : "auto",
                     options.eigenvectors.value_or(0), options.restarts);
}

Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          MemoryNeed other_need) {
  if (solved.targets != source.points() || solved.preprocessing.features != source.features()) {
    refuse(
        "the coefficients come from other data: {} points of {} features, where {} has {} of {}; give their input, "
        "or solve again",
        solved.targets, solved.preprocessing.features, source.name(), source.points(), source.features());
  }
  Points points = load_points(comm, source, solved.preprocessing, other_need);
  if (solved.input_identity != points.identity)
    refuse("the coefficients come from other data: the values of {} differ; give their input, or solve again",
           source.name());
  return points;
}

PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted) {
  job.clock.enter("load");
  require_supported_shape(source);
  MemoryNeed need =
      Coder::need(job.comm, options.model, source.points(), dimension_after(source, options), source.points());
  need.per_rank += wanted.bytes_per_point * static_cast<double>(source.points());
  Points points = wanted.solved != nullptr ? load_solved_points(job.comm, source, *wanted.solved, need)
                                           : load_points(job.comm, source, options, need);
  job.journal.open(fmt::format("data {:016x}\n{}", points.identity, wanted.settings));
  return {job, std::move(points), source};
}

Model with_default_alpha(Model model) {
  if (model.method == Method::elastic_net && !model.gamma && !model.alpha) model.alpha = 50;
  return model;
}

Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options) {
  validate(options);
  const PointSet points = open_points(job, source, options, {0, describe(options), nullptr});
  const Model model = with_default_alpha(options.model);
  std::vector<Solution> solutions = Coder(job, points.atoms(), points.ids()).solve(model);
  job.clock.enter("collect");
  Coefficients result = points.in_input_order(std::move(solutions), model);
  result.phases = job.clock.report();
  return result;
}

}  // namespace ensc
