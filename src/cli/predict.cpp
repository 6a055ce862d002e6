#include "pipeline/predict.hpp"

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/result_reader.hpp"

namespace ensc::cli {

void run_predict(Run& run) {
  FittedModel model;
  InputRequest request = run.settings.input;
  run.comm.together([&] {
    const ResultReader result(run.settings.result);
    model = read_fitted_model(result);
    request.usual_cube = result.text("cube");
    result.lend_conventions(request);
  });
  if (run.settings.given.contains("missing"))
    model.preprocessing.prepared.options.missing = run.settings.options.prepare.missing;
  request.features = model.preprocessing.features;
  const Input input = run.open(request);
  Job& job = run.begin();
  const Prediction assignment = predict_points(job, *input.source, model, input.feature_namings);
  const Index clusters = std::ssize(model.subspaces.dimensions);
  const std::vector<Phase> phases = job.clock.report();
  Layout layout(run.comm);
  add_header(layout, "predict", phases);
  run.add_provenance(layout, input);
  add_assignment(layout, assignment);
  layout.attributes("/", {{"model", run.settings.result},
                          {"clusters", clusters},
                          {"unlike_points", assignment.unlike_points},
                          {"looks_unlike", Index{looks_unlike(assignment) ? 1 : 0}}});
  add_identity(layout, assignment.input_identity);
  add_geometry(layout, *input.source, assignment.labels);
  run.publish(layout, assignment);
  say_labels(run, assignment, clusters, input.truth);
  if (looks_unlike(assignment))
    say_field(run.console, "verdict",
              fmt::format("doubtful: {} of the points look unlike the model's", assignment.unlike_points));
  say_ending(run, phases);
}

}  // namespace ensc::cli
