#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "pipeline/solve.hpp"
#include "pipeline/validate.hpp"

namespace ensc::cli {
namespace {

void add_solve(Run& run, Writer& writer, const Input& input, const Coefficients& coefficients) {
  add_header(writer, run.settings.command, coefficients.phases);
  run.add_provenance(writer, input);
  add_coefficients(writer, coefficients);
  add_self_expression(writer, coefficients);
  writer.attributes(
      "/", {{"seed", static_cast<Index>(run.settings.options.seed)}, {"subsolver", run.settings.subsolver}});
}

}  // namespace

void run_solve(Run& run) {
  const SolveOptions& options = run.settings.options;
  validate(options);
  const Input input = run.open(run.settings.input);
  Job& job = run.begin();
  const Coefficients coefficients = solve_points(job, *input.source, options);
  Writer writer(run.comm);
  add_solve(run, writer, input, coefficients);
  run.publish(writer);
  say_coefficients(run.console, coefficients, describe(coefficients.model));
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
