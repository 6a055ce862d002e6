#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace ensc::cli {
namespace {

/// A closed pipe must not end a long job, so failures are ignored.
void emit(std::FILE* stream, const std::string& text) {
  (void)std::fputs(text.c_str(), stream);
  (void)std::fflush(stream);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text)
    result +=
        letter < 32 || letter == 127 ? fmt::format("\\x{:02x}", letter) : std::string(1, static_cast<char>(letter));
  return result;
}

std::string readable_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 1);
  const auto whole = static_cast<long>(std::min(seconds, 1e15));
  return whole < 3600 ? fmt::format("{} min {:02} s", whole / 60, whole % 60)
                      : fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

void print_error(std::string_view message) { emit(stderr, fmt::format("ensc: error: {}\n", printable(message))); }

Console::Console(bool is_root, bool quiet, bool summary_in_log)
    : is_root_(is_root),
      speaks_(is_root && !quiet),
      summary_in_log_(summary_in_log),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::clear_bar() {
  if (bar_shown_) emit(stderr, "\r\033[K");
  bar_shown_ = false;
}

void Console::note(std::string_view line) {
  if (speaks_) log(line);
}

void Console::warn(std::string_view line) {
  if (is_root_) log(fmt::format("warning: {}", line));
}

void Console::log(std::string_view line) {
  clear_bar();
  emit(stderr, fmt::format("ensc: {}\n", printable(line)));
}

void Console::say(std::string_view line) {
  if (!speaks_) return;
  clear_bar();
  emit(summary_in_log_ ? stderr : stdout, printable(line) + "\n");
}

void Console::progress(const Progress& progress) {
  if (!speaks_) return;
  if (progress.task != task_) {
    task_ = progress.task;
    done_at_start_ = progress.done;
    since_start_.restart();
    next_report_ = on_terminal_ ? 0.2 : 5;
  }
  const double seconds = since_start_.seconds();
  const auto fresh = static_cast<double>(progress.done - done_at_start_);
  if (progress.done == progress.total) {
    if (fresh > 0)
      note(fmt::format("{}: {} points in {}, {:.0f} points/s", task_, fresh, readable_time(seconds),
                       fresh / seconds));
    task_.clear();
    return;
  }
  if (seconds < next_report_ || fresh == 0) return;
  const std::int64_t percent = 100 * progress.done / progress.total;
  const std::string pace =
      fmt::format("{:.0f} points/s, {} left", fresh / seconds,
                  readable_time(seconds * static_cast<double>(progress.total - progress.done) / fresh));
  next_report_ = seconds + (on_terminal_ ? 0.2 : std::clamp(seconds / 2, 10.0, 600.0));
  if (!on_terminal_)
    return note(fmt::format("{}: {}% ({} of {}), {}", task_, percent, progress.done, progress.total, pace));
  emit(stderr,
       fmt::format("\r{} [{:<16}] {}% {}\033[K", task_, std::string(percent * 16 / 100, '#'), percent, pace));
  bar_shown_ = true;
}

}  // namespace ensc::cli
