#include "cli/run.hpp"

#include <fmt/ranges.h>

#include "cli/advice.hpp"
#include "cli/label_table.hpp"
#include "cli/signals.hpp"
#include "io/output/provenance.hpp"
#include "io/output/writer.hpp"
#include "kernels/isa.hpp"
#include "parallel/memory.hpp"
#include "parallel/runtime.hpp"

namespace ensc::cli {

Run::Run(const Settings& asked, const Stopwatch& since_start)
    : settings(asked),
      console(MpiRuntime::is_root(), asked.quiet, asked.prints_labels()),
      options{asked.threads, [this](const Progress& progress) { console.progress(progress); },
              [this](const Note& note) {
                note.severity == Note::Severity::warning ? console.warn(with_advice(note))
                                                         : console.note(with_advice(note));
              },
              [this] { return caught_signal() != nullptr || out_of_time(); }},
      comm(MpiRuntime::world(), options),
      since_start_(since_start) {
  for (const std::string& warning : settings.warnings) console.warn(warning);
}

Input Run::open(const InputRequest& request) {
  Input input = open_input(comm, request);
  if (input.truth) {
    const double table =
        real(std::ssize(input.truth->names)) * settings.options.clusters.value_or(settings.options.max_clusters);
    require_memory(comm, {0, 2 * kDoubleBytes * table / comm.node_size()},
                   "to score by them, give --truth fewer classes");
  }
  if (settings.result.empty() || comm.nodes() == 1 || comm.agree_on(request.opened.mark())) return input;
  std::uint64_t checksum = 0;
  comm.together([&] { checksum = comm.node_rank() == 0 ? checksum_of_file(settings.result) : 0; });
  if (!comm.agree_on(comm.gather(std::vector{checksum})[comm.node_leader()]))
    refuse("{} differs between nodes; give them all the same file", settings.result);
  return input;
}

void Run::begin() {
  namespace fs = std::filesystem;
  if (!settings.dry_run) {
    const auto place = [](const std::string& name) {
      std::error_code ignored;
      return fs::weakly_canonical(fs::absolute(name), ignored);
    };
    const bool has_output = !settings.output.empty();
    if (has_output && !settings.labels_out.empty() && place(settings.labels_out) == place(settings.output)) {
      refuse("-o and --labels-out both name {}; give two names", settings.output);
    }
    OutputPath::Rules rules{settings.force, settings.input.opened.names()};
    if (!settings.checkpoint.empty()) {
      options.journal = &checkpoint_.emplace(MpiRuntime::world(), settings.checkpoint);
      rules.token = std::hash<std::string>()(fs::absolute(settings.checkpoint)) | 1U;
    }
    if (has_output) output_.emplace(comm, settings.output, rules);
    if (!settings.labels_out.empty() && !settings.prints_labels())
      labels_out_.emplace(comm, settings.labels_out, rules);
  }
  if (!settings.input.file.empty()) {
    console.note(fmt::format("running on {} node(s), {} rank(s), {} thread(s) in all, with {} kernels",
                             comm.nodes(), comm.size(), comm.total_threads(), kernels::instruction_set().name));
  }
}

void Run::publish(Layout& layout, const Input* input, const Assignment& assignment) {
  const Stopwatch writing;
  if (input != nullptr) add_provenance(layout, *input, assignment.labels);
  write_file(layout, *output_);
  publish_labels(input != nullptr ? input->source->point_names : std::span<const std::string>(), assignment);
  if (checkpoint_) checkpoint_->remove();
  write_seconds_ = writing.seconds();
}

void Run::publish_labels(std::span<const std::string> names, const Assignment& assignment) {
  const std::vector<Id>& labels = assignment.labels;
  const bool is_table = settings.writes_table();
  const std::vector<double> confidence = is_table ? comm.gather(assignment.confidence) : std::vector<double>();
  comm.together([&] {
    if (labels_out_ && comm.is_root())
      labels_out_->write_text(is_table ? label_table(names, labels, confidence)
                                       : fmt::format("{}\n", fmt::join(labels, "\n")));
  });
  comm.ignore_stops();  // once the result has its name, the job is done
  comm.together([&] {
    if (!comm.is_root()) return;
    if (output_) output_->publish();
    if (labels_out_) labels_out_->publish();
    if (!settings.prints_labels()) return;
    fmt::print("{}\n", fmt::join(labels, "\n"));
    if (std::fflush(stdout) != 0) fail("cannot print the labels: {}", std::strerror(errno));
  });
}

Error Run::explain_stop() const {
  const bool late = comm.total(out_of_time() ? 1 : 0) > 0;
  const std::string cause = caught_signal() != nullptr ? fmt::format("on {}", caught_signal())
                            : late                     ? "at the time limit"
                                                       : "on a signal to another rank";
  if (settings.checkpoint.empty())
    return {Failure::running,
            fmt::format("stopped {}, and nothing was saved; use --checkpoint DIR to keep progress", cause)};
  if (!checkpoint_ || !checkpoint_->saved_progress())
    return {Failure::running, fmt::format("stopped {} before any new progress was saved; allow more time", cause)};
  return {Failure::stopped, fmt::format("stopped {}, with progress saved in {}; run the same command to resume",
                                        cause, settings.checkpoint)};
}

}  // namespace ensc::cli
