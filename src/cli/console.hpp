#pragma once

#include <string>

#include "base/stopwatch.hpp"
#include "ensc/options.hpp"

namespace ensc::cli {

/// Rank 0's voice: the log goes to standard error, and results to standard output.
class Console {
 public:
  /// With `summary_in_log`, standard output is left to other use.
  Console(bool is_root, bool quiet, bool summary_in_log = false);
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// A line of the log.
  void note(std::string_view line);
  /// It is printed even when quiet.
  void warn(std::string_view line);
  /// A line of a summary.
  void say(std::string_view line);
  /// A bar on a terminal, and occasional lines in a log.
  void progress(const Progress& progress);

 private:
  void log(std::string_view line);
  void clear_bar();

  bool is_root_;
  bool speaks_;
  bool summary_in_log_;
  bool on_terminal_;
  bool bar_shown_ = false;
  std::string task_;
  std::int64_t done_at_start_ = 0;
  Stopwatch since_start_;
  double next_report_ = 0;
};

/// With control characters escaped, so that a name from a file cannot forge a line or steer a terminal.
std::string printable(std::string_view text);

/// Such as "0.31 s" or "2 h 05 min".
std::string readable_time(double seconds);

void print_error(std::string_view message);

}  // namespace ensc::cli
