#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "solve/orgen/feed.hpp"
#include "solve/schedule/coordinator.hpp"

namespace ensc {

/// A rank's solver threads and their queue. The thread that owns it stays free to talk to other ranks.
class Workers {
 public:
  /// Queued tasks from one run go to the same thread.
  Workers(const BatchSolver& solver, int threads, Index in_flight, RunEnd run_end = alone);
  ~Workers() { halt(); }

  void add(std::vector<Task> tasks);
  /// No more tasks will come.
  void close();
  /// Drops all unfinished work.
  void halt();

  struct Status {
    std::vector<Solution> finished;  ///< since the last call
    Index queued = 0;
    bool ended = false;  ///< all threads have returned
    std::exception_ptr error;
  };
  /// Waits up to `seconds`, or until the queue falls below `low_water` or the threads end.
  Status collect(double seconds, Index low_water);

 private:
  std::optional<Task> take(bool wait, std::deque<Task>& claimed);

  std::mutex mutex_;
  std::condition_variable tasks_changed_;
  std::condition_variable needs_owner_;
  std::deque<Task> queue_;
  std::vector<Solution> finished_;
  std::exception_ptr error_;
  Index low_water_ = 0;
  RunEnd run_end_;
  int running_;
  bool closed_ = false;
  bool end_reported_ = false;
  std::atomic<bool> halt_ = false;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

}  // namespace ensc
