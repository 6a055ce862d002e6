#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/input/result_reader.hpp"

namespace ensc::cli {
namespace {

void inspect_result(Run& run) {
  const ResultReader result(run.settings.input.file);
  run.console.say(
      fmt::format("{} is a result of `ensc {}`", result.root().file(), result.root().text_attribute("command")));
  if (result.has("coefficients")) {
    const Index rows = result.root().at("coefficients/indptr").size() - 1;
    say_field(run.console, "coefficients",
              fmt::format("{} rows, {} nonzeros in all", rows, result.root().at("coefficients/data").size()));
  }
  if (result.has("labels")) {
    Assignment assignment;
    assignment.labels = result.labels();
    for (const double missing : result.root().number_attribute("missing_points"))
      assignment.missing_points = static_cast<Index>(missing);
    say_labels(run, assignment, result.clusters(), result.truth(std::ssize(assignment.labels)));
  }
  run.console.say("settings and times:");
  for (const auto& [name, value] : result.attributes()) run.console.say(fmt::format("  {:<22} {}", name, value));
}

void list(Console& console, std::string_view title, const std::vector<std::string>& lines) {
  console.say(fmt::format("{}:{}", title, lines.empty() ? " none" : ""));
  for (const std::string& line : lines) console.say("  " + line);
}

void inspect_points(Run& run) {
  Input input;
  run.comm.together([&] { input = open_input(run.settings.input); });
  for (const std::string& warning : input.warnings) run.console.warn(warning);
  run.console.say("cluster would read " + input.description);
  if (input.truth)
    run.console.say(fmt::format("{} has {} classes, and {} missing labels", run.settings.input.truth,
                                input.truth->names.size(), std::ranges::count(input.truth->classes, -1)));
  RunOptions options = run.options;
  options.on_note = [&](const Note& note) { run.console.say(with_flags(note.text())); };
  say_missing(run.console, inspect(run.comm.handle(), *input.source, options));
}

}  // namespace

void run_inspect(Run& run) {
  bool is_result = false;
  run.comm.together([&] {
    is_result = ResultReader::is_result(h5::Object::open_file(run.settings.input.file)) &&
                run.settings.input.dataset.empty();
    if (!run.comm.is_root()) return;
    if (is_result) return inspect_result(run);
    const Listing listing = list_input(run.settings.input.file);
    list(run.console, "matrices", listing.matrices);
    list(run.console, "vectors that could be labels", listing.vectors);
  });
  if (is_result) return;
  try {
    inspect_points(run);
  } catch (const Error& error) {
    if (error.failure() != Failure::bad_input) throw;
    run.console.say(fmt::format("cluster would refuse: {}", with_flags(error.what())));
  }
}

}  // namespace ensc::cli
