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
  writer.attributes("/", {{"model", run.settings.result}, {"clusters", clusters}});
  add_identity(writer, assignment.input_identity);
  run.publish(writer, assignment.labels);
  say_labels(run, assignment, clusters, input.truth);
  say_ending(run, phases);
}

}  // namespace ensc::cli
