#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace ensc::cli {
namespace {

std::atomic<int> caught = 0;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action {};
    action.sa_handler = [](int number) { caught = number; };
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
  // A closed pipe and a file-size limit then show as failed writes.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

const char* caught_signal() {
  return caught == 0 ? nullptr : caught == SIGUSR1 ? "SIGUSR1" : caught == SIGTERM ? "SIGTERM" : "SIGINT";
}

}  // namespace ensc::cli
