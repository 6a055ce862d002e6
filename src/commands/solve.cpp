#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "options/settings.hpp"
#include "options/validate.hpp"
#include "solve/solver.hpp"

namespace ensc {

Coefficients solve_points(Job& job, const PointSource& source, SolveOptions options) {
  validate(options);
  const Points points = open_points(job, source, options, {{}, "solve" + key_of(options)});
  const Slots slots = give_slots(job, points, source);
  const Model& model = options.model = with_default_alpha(options.model);
  std::vector<Solution> solutions;
  {
    const auto in_solve = job.clock.time("solve");
    solutions = Solver(job, points.atoms, slots.ids()).solve_and_check({model, options.search, "", points.variant});
  }
  Coefficients result = self_expression_of(job, points, slots, std::move(solutions), model, options.search);
  options.reduce = static_cast<int>(points.preprocessing.projection.cols());
  record_job(job, "solve", settings_in(table_of(options)), source, result);
  return result;
}

}  // namespace ensc
