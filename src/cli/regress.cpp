#include "pipeline/regress.hpp"

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "job/validate.hpp"

namespace ensc::cli {

void run_regress(Run& run) {
  const RegressOptions& options = run.settings.regress;
  validate(options);
  InputRequest request = run.settings.input;
  request.other_than = run.settings.targets;
  const Input atoms = run.open(request);
  request = {request.file, run.settings.targets, atoms.points, "", atoms.source->features(), true};
  if (!atoms.feature_type.empty()) request.usual_feature_type = atoms.feature_type;
  const Input targets = run.open(request);
  const Coefficients coefficients = regress_targets(run.begin(), *atoms.source, *targets.source, options);
  Layout layout(run.comm);
  add_header(layout, "regress", coefficients.phases);
  run.add_provenance(layout, atoms);
  add_coefficients(layout, coefficients);
  add_options(layout, options);
  layout.attributes("/", {{"targets", targets.dataset}});
  run.publish(layout);
  say_coefficients(run.console, coefficients, describe(options));
  say_missing(run.console, coefficients.missing_points);
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
