#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "parallel/memory.hpp"
#include "parallel/partition.hpp"

namespace ensc::cli {

void run_generate(Run& run) {
  const GenerateOptions& options = run.settings.generate;
  validate(options);
  const Range mine = Partition(run.comm, options.points()).mine();
  require_memory(run.comm, generating_need(options, mine.size()), "ask for less data, or use more nodes");
  run.begin();
  Generated data;
  run.comm.together([&] { data = generate(options, mine); });
  Layout layout(run.comm);
  layout.own("/X", data.points);
  layout.own("/labels", data.labels);
  layout.attributes("/X", {{"ensc_points", "rows"}});
  run.publish(layout);
  run.console.say(fmt::format("wrote {} points of {} features, on {} subspaces, to {}", options.points(),
                              options.features, options.subspaces, run.settings.output));
}

}  // namespace ensc::cli
