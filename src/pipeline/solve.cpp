#include "pipeline/solve.hpp"

#include "job/open_points.hpp"
#include "job/prepared_atoms.hpp"
#include "job/true_violations.hpp"
#include "job/validate.hpp"

namespace ensc {

Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options) {
  validate(options);
  const PointSet points = open_points(job, source, options, {{}, describe(options), nullptr});
  const Model model = with_default_alpha(options.model);
  std::vector<Solution> solutions;
  {
    PreparedAtoms prepared(job, points.atoms(), points.ids());
    prepared.require_room({&model, 1}, options.search);
    solutions = prepared.solve({model, options.search, nullptr, "", points.variant()});
  }
  if (options.search == Search::local)
    measure_true_violations(job.comm, points.atoms(), points.ids(), model.lambda, solutions);
  job.clock.enter("collect");
  Coefficients result = points.in_input_order(std::move(solutions), model, options.search);
  result.phases = job.clock.report();
  return result;
}

}  // namespace ensc
