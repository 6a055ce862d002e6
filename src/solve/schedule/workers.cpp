#include "solve/schedule/workers.hpp"

namespace ensc {

Workers::Workers(const BatchSolver& solver, int threads, Index in_flight, RunEnd run_end)
    : run_end_(std::move(run_end)), running_(threads) {
  const auto work = [this, &solver, in_flight] {
    std::exception_ptr error;
    try {
      const auto give = [&](Solution solution) {
        const std::lock_guard lock(mutex_);
        finished_.push_back(std::move(solution));
      };
      std::deque<Task> claimed;
      solver({[&](bool wait) { return take(wait, claimed); }, give, in_flight, halt_});
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (error) error_ = error;
    --running_;
    needs_owner_.notify_one();
  };
  try {
    for (int i = 0; i < threads; ++i) threads_.emplace_back(work);
  } catch (const std::system_error&) {
    const std::lock_guard lock(mutex_);
    error_ = std::current_exception();
    running_ -= threads - static_cast<int>(threads_.size());
  }
}

std::optional<Task> Workers::take(bool wait, std::deque<Task>& claimed) {
  if (claimed.empty()) {
    std::unique_lock lock(mutex_);
    if (wait) tasks_changed_.wait(lock, [&] { return closed_ || !queue_.empty(); });
    if (queue_.empty()) return std::nullopt;
    const Index end = run_end_(place(queue_.front().start.facts.slot));
    do {
      claimed.push_back(std::move(queue_.front()));
      queue_.pop_front();
      if (std::ssize(queue_) == low_water_ - 1) needs_owner_.notify_one();
    } while (!queue_.empty() && place(queue_.front().start.facts.slot) < end);
  }
  Task task = std::move(claimed.front());
  claimed.pop_front();
  return task;
}

void Workers::add(std::vector<Task> tasks) {
  const std::lock_guard lock(mutex_);
  std::ranges::move(tasks, std::back_inserter(queue_));
  tasks_changed_.notify_all();
}

void Workers::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  tasks_changed_.notify_all();
}

void Workers::halt() {
  halt_ = true;
  close();
}

Workers::Status Workers::collect(double seconds, Index low_water) {
  std::unique_lock lock(mutex_);
  low_water_ = low_water;
  needs_owner_.wait_for(lock, std::chrono::duration<double>(seconds),
                        [&] { return std::ssize(queue_) < low_water || (running_ == 0 && !end_reported_); });
  end_reported_ = running_ == 0;
  return {std::exchange(finished_, {}), std::ssize(queue_), running_ == 0, error_};
}

}  // namespace ensc
