#include "pipeline/predict.hpp"

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/result_reader.hpp"

namespace ensc::cli {

void run_predict(Run& run) {
  FittedModel model;
  run.comm.together([&] { model = ResultReader(run.settings.result).fitted_model(); });
  InputRequest request = run.settings.input;
  request.features = model.preprocessing.features;
  const Input input = run.open(request);
  Job& job = run.begin();
  const Prediction assignment = predict_points(job, *input.source, model, input.feature_namings);
  const Index clusters = std::ssize(model.subspaces.dimensions);
  const std::vector<Phase> phases = job.clock.report();
  Writer writer(run.comm);
  add_header(writer, "predict", phases);
  run.add_provenance(writer, input);
  add_assignment(writer, assignment);
  writer.attributes(
      "/", {{"model", run.settings.result}, {"clusters", clusters}, {"unlike_points", assignment.unlike_points}});
  add_identity(writer, assignment.input_identity);
  run.publish(writer, assignment.labels);
  say_labels(run, assignment, clusters, input.truth);
  if (looks_unlike(assignment))
    say_field(run.console, "verdict",
              fmt::format("doubtful: {} of the points look unlike the model's", assignment.unlike_points));
  say_ending(run, phases);
}

}  // namespace ensc::cli
