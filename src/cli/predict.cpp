
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/input/result_reader.hpp"

namespace ensc::cli {

void run_predict(Run& run) {
  FittedModel model;
  InputRequest request = run.settings.input;
  run.comm.together([&] {
    const ResultReader result(run.settings.result, request.opened);
    model = read_fitted_model(result);
    request.usual_cube = result.text("cube");
    result.lend_conventions(request);
  });
  if (run.settings.given.contains("missing"))
    model.preprocessing.prepared.options.missing = run.settings.options.prepare.missing;
  request.features = model.preprocessing.features;
  const Input input = run.open(request);
  run.begin();
  const Prediction prediction = predict(run.comm.handle(), *input.source, model, run.options);
  Layout layout = layout_of(run.comm, prediction);
  layout.attributes("/", {{"model", run.settings.result}});
  run.publish(layout, &input, prediction);

  say_labels(run, prediction, prediction.clusters, input.truth);
  if (prediction.looks_unlike)
    say_field(run.console, "verdict",
              fmt::format("doubtful: {} of the points look unlike the model's", prediction.unlike_points));
  say_ending(run, prediction.phases);
}

}  // namespace ensc::cli
