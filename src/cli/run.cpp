#include "cli/run.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "cli/advice.hpp"
#include "cli/label_table.hpp"
#include "cli/signals.hpp"
#include "comm/memory.hpp"
#include "comm/runtime.hpp"
#include "data/survey.hpp"
#include "io/opened_files.hpp"
#include "io/writer.hpp"
#include "kernels/isa.hpp"

namespace ensc::cli {

Run::Run(const Settings& asked, const Stopwatch& since_start)
    : settings(asked),
      console(MpiRuntime::is_root(), asked.quiet, asked.prints_labels()),
      comm(MpiRuntime::world(), {asked.threads, [this](const Progress& progress) { console.progress(progress); },
                                 [this](const Note& note) {
                                   note.severity == Note::Severity::warning ? console.warn(with_advice(note))
                                                                            : console.note(with_advice(note));
                                 },
                                 [this] { return caught_signal() != nullptr || out_of_time(); }}),
      since_start_(since_start) {
  for (const std::string& warning : settings.warnings) console.warn(warning);
}

Input Run::open(const InputRequest& request) {
  Input input;
  comm.together([&] {
    input = open_input(request);
    if (comm.is_root() && !settings.output.empty() && settings.command != "regress")
      point_names_ = input.point_names(input.warnings);
  });
  console.note("reading " + input.description);
  for (const std::string& warning : input.warnings) comm.warn(Note::Topic::unused_input, warning);
  // Each name is stored at the length of the longest.
  std::size_t longest = 0;
  for (const std::string& name : point_names_) longest = std::max(longest, name.size());
  require_memory(comm, {0, static_cast<double>(longest * point_names_.size()) / comm.node_size()},
                 "shorten the longest name of a point");
  if (comm.nodes() > 1 && !comm.agree_on(mark_of_opened_files())) compare_copies(*input.source);
  return input;
}

/// Nodes share the reading, so copies that differ would be mixed.
void Run::compare_copies(const PointSource& source) {
  console.note(
      "the nodes seem to have their own copies of the files, so each reads all of its own to compare them");
  require_same_on_nodes(comm, source);
  if (settings.result.empty()) return;
  std::uint64_t checksum = 0;
  comm.together([&] { checksum = comm.node_rank() == 0 ? checksum_of(settings.result) : 0; });
  if (!comm.agree_on(comm.gather(std::vector{checksum})[comm.node_leader()]))
    refuse("{} differs between nodes; give them all the same file", settings.result);
}

Job& Run::begin() {
  namespace fs = std::filesystem;
  if (!settings.dry_run) {
    const auto place = [](const std::string& name) {
      std::error_code ignored;
      return fs::weakly_canonical(fs::absolute(name), ignored);
    };
    if (!settings.labels_out.empty() && place(settings.labels_out) == place(settings.output)) {
      refuse("-o and --labels-out both name {}; give two names", settings.output);
    }
    OutputPath::Rules rules{settings.force, {settings.config}, files_opened()};
    if (!settings.checkpoint.empty()) {
      checkpoint_.emplace(comm, settings.checkpoint);
      rules.token = std::hash<std::string>()(fs::absolute(settings.checkpoint)) | 1U;
    }
    output_.emplace(comm, settings.output, rules);
    if (!settings.labels_out.empty() && !settings.prints_labels())
      labels_out_.emplace(comm, settings.labels_out, rules);
  }
  if (!settings.input.file.empty()) {
    console.note(fmt::format("running on {} node(s), {} rank(s), {} thread(s) in all, with {} kernels",
                             comm.nodes(), comm.size(), comm.total_threads(), kernels::instruction_set().name));
  }
  return job_.emplace(Job{comm, checkpoint_ ? *checkpoint_ : no_journal_});
}

void Run::add_files(Layout& layout, const Input& input) const {
  std::vector<std::string> files{settings.input.file};
  files.insert(files.end(), settings.input.more_files.begin(), settings.input.more_files.end());
  std::vector<Id> file_of;
  std::vector<Id> row_of;
  for (Id file = 0; file < std::ssize(files) && comm.is_root(); ++file) {
    files[file] = std::filesystem::absolute(files[file]).lexically_normal();
    for (Id row = 0; std::ssize(row_of) < input.file_ends[file]; ++row) row_of.push_back(row);
    file_of.resize(row_of.size(), file);
  }
  layout.whole("/names/files", files);
  layout.whole("/points/file", std::move(file_of));
  layout.whole("/points/row", std::move(row_of));
}

void Run::add_provenance(Layout& layout, const Input& input) {
  std::vector<std::string> read = files_opened();
  if (!settings.config.empty()) read.push_back(settings.config);
  for (std::string& file : read) file = std::filesystem::absolute(file).lexically_normal();
  layout.whole("/names/read", read);
  layout.attributes("/", {{"imagery_attributes", Index{input.imagery ? 1 : 0}}});
  if (!input.feature_type.empty()) layout.attributes("/", {{"feature_type", input.feature_type}});
  if (comm.total(std::ssize(point_names_)) > 0) layout.whole("/names/points", point_names_);
  if (!input.file_ends.empty()) add_files(layout, input);
  if (!input.cube.empty()) layout.attributes("/", {{"cube", input.cube}});
  if (!settings.input.ignored_label.empty())
    layout.attributes("/", {{"ignore_label", settings.input.ignored_label}});
  std::string path = std::filesystem::absolute(settings.input.file).lexically_normal();
  comm.broadcast(path);
  layout.attributes("/", {{"input", path},
                          {"dataset", input.dataset},
                          {"points", input.points},
                          {"ranks", Index{comm.size()}},
                          {"threads", comm.total_threads()}});
  if (!input.truth) return;
  add_truth(layout, *input.truth);
  layout.attributes("/", {{"truth", settings.input.truth}});
}

void Run::publish(Layout& layout, const Assignment& assignment) {
  const std::vector<Id>& labels = assignment.labels;
  const Stopwatch writing;
  write_file(layout, *output_);
  const bool is_table = boost::algorithm::iends_with(settings.labels_out, ".csv");
  const std::vector<double> confidence = is_table ? comm.gather(assignment.confidence) : std::vector<double>();
  comm.together([&] {
    if (labels_out_ && comm.is_root())
      labels_out_->write_text(is_table ? label_table(point_names_, labels, confidence)
                                       : fmt::format("{}\n", fmt::join(labels, "\n")));
  });
  comm.ignore_stops();  // once the result has its name, the job is done
  comm.together([&] {
    if (!comm.is_root()) return;
    output_->publish();
    if (labels_out_) labels_out_->publish();
    if (!settings.prints_labels()) return;
    fmt::print("{}\n", fmt::join(labels, "\n"));
    if (std::fflush(stdout) != 0) fail("cannot print the labels: {}", std::strerror(errno));
  });
  if (checkpoint_) checkpoint_->remove();
  write_seconds_ = writing.seconds();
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
