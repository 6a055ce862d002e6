#include <map>

#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/parse.hpp"
#include "cli/signals.hpp"
#include "parallel/runtime.hpp"

namespace ensc::cli {
namespace {

void execute(std::span<const std::string> arguments, const Stopwatch& since_start) {
  const std::map<std::string, void (*)(Run&)> runners{
      {"cluster", run_cluster}, {"solve", run_solve},       {"labels", run_labels},     {"predict", run_predict},
      {"regress", run_regress}, {"evaluate", run_evaluate}, {"generate", run_generate}, {"inspect", run_inspect}};
  Settings settings;
  Communicator(MpiRuntime::world()).together([&] { settings = parse(arguments); });
  Run run(settings, since_start);
  try {
    runners.at(settings.command)(run);
  } catch (const Error& error) {
    if (error.failure() == Failure::stopped) throw run.explain_stop();
    throw;
  } catch (const std::exception& error) {
    // Only this rank knows, so the others must be ended for it.
    print_error(dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                    ? "out of memory; use more nodes, a smaller --alpha or --reduce"
                    : error.what());
    MpiRuntime::abort(static_cast<int>(Failure::running));
    throw Error(Failure::running, "");
  }
}

int run_program(std::span<const std::string> arguments) {
  const Stopwatch since_start;
  const bool is_first = MpiRuntime::launcher_rank().value_or(0) == 0;
  if (const auto text = requested_text(arguments)) {
    if (is_first) fmt::print("{}", *text);
    return 0;
  }
  catch_stop_signals();
  const Cores cores;  // before MPI starts its own threads
  std::optional<MpiRuntime> mpi;
  try {
    mpi.emplace();
    execute(arguments, since_start);
    return 0;
  } catch (const Error& error) {
    const std::string message = with_flags(error.what());
    if ((mpi ? MpiRuntime::is_root() : is_first) && !message.empty()) {
      error.failure() == Failure::stopped ? Console(true, false).note(message) : print_error(message);
    }
    return static_cast<int>(error.failure());
  }
}

}  // namespace
}  // namespace ensc::cli

int main(int argc, char** argv) { return ensc::cli::run_program(std::vector<std::string>(argv + 1, argv + argc)); }
