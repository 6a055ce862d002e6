#include "pipeline/solve.hpp"

#include "pipeline/coder.hpp"
#include "pipeline/validate.hpp"

namespace ensc {

std::string describe(const Model& model) {
  if (model.method == Method::omp) return fmt::format("omp, nonzeros {}", model.nonzeros);
  const std::string weight = model.gamma   ? fmt::format("gamma {}", *model.gamma)
                             : model.alpha ? fmt::format("alpha {}", *model.alpha)
                                           : "alpha auto";
  return fmt::format("lambda {}, {}{}", model.lambda, weight,
                     model.lambda == 0 ? fmt::format(", nonzeros {}", model.nonzeros) : "");
}

PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, double bytes_per_point,
                     std::string_view settings) {
  job.clock.enter("load");
  MemoryNeed need = Coder::need(job.comm, source.points(), dimension_after(source, options), source.points());
  need.per_rank += bytes_per_point * static_cast<double>(source.points());
  Points points = load_points(job.comm, source, options, need);
  job.journal.open(fmt::format("data {:016x}\n{}, affine {}, reduce {}, seed {}{}", points.identity,
                               describe(options.model), options.affine, options.reduce, options.seed, settings));
  return {job, std::move(points), source.name()};
}

Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options) {
  validate(options);
  const PointSet points = open_points(job, source, options, 0, "");
  Model model = options.model;
  if (model.method == Method::elastic_net && !model.gamma && !model.alpha) model.alpha = 50;
  std::vector<Solution> solutions = Coder(job, points.atoms(), points.ids()).solve(model, points.ids());
  job.clock.enter("collect");
  Coefficients result = points.in_input_order(std::move(solutions), model);
  result.phases = job.clock.report();
  return result;
}

}  // namespace ensc
