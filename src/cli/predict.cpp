#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/result_reader.hpp"
#include "pipeline/cluster.hpp"

namespace ensc::cli {

void run_predict(Run& run) {
  Preprocessing preprocessing;
  Subspaces subspaces;
  run.comm.together([&] {
    const ResultReader model(run.settings.result);
    subspaces = model.subspaces();
    preprocessing = model.preprocessing();
  });
  InputRequest request = run.settings.input;
  request.features = preprocessing.features;
  const Input input = run.open(request);
  Job& job = run.begin();
  const Assignment assignment = predict_points(job, *input.source, preprocessing, subspaces);
  const std::vector<Phase> phases = job.clock.report();
  Writer writer(run.comm);
  add_header(writer, "predict", phases);
  run.add_provenance(writer, input);
  add_assignment(writer, assignment);
  writer.attributes("/", {{"model", run.settings.result}, {"clusters", std::ssize(subspaces.dimensions)}});
  run.publish(writer, assignment.labels);
  say_labels(run, assignment.labels, input.truth);
  say_ending(run, phases);
}

}  // namespace ensc::cli
