
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "options/describe.hpp"
#include "options/validate.hpp"

namespace ensc::cli {

void run_regress(Run& run) {
  const RegressOptions& options = run.settings.regress;
  validate(options);
  InputRequest request = run.settings.input;
  request.other_than = run.settings.targets;
  const Input atoms = run.open(request);
  request.other_than.clear();
  request.dataset = run.settings.targets;
  request.points = atoms.used.points;
  request.features = atoms.source->features();
  request.one_vector_is_a_point = true;
  const Input targets = run.open(request);
  run.begin();
  const Coefficients coefficients =
      regress(run.comm.handle(), *atoms.source, *targets.source, options, run.options);
  Layout layout = layout_of(run.comm, coefficients);
  layout.attributes("/", {{"targets", targets.used.dataset}});
  run.publish(layout, &atoms);

  say_coefficients(run.console, coefficients, describe(options));
  say_missing(run.console, coefficients.missing_points);
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
