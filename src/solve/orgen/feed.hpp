#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "solve/orgen/solution.hpp"

namespace ensc {

/// Where one thread gets its tasks and leaves its solutions.
struct Feed {
  /// The next task, if one is ready. With `wait`, nothing means that no more will come.
  using Take = std::function<std::optional<Task>(bool wait)>;

  Take take;
  std::function<void(Solution)> give;
  Index in_flight = 1;  ///< the most targets to work on together
  /// Once set, the solver returns soon and drops its unfinished targets.
  const std::atomic<bool>& halt;
};

/// Solves a feed's tasks on the calling thread. Several threads may call one at once.
using BatchSolver = std::function<void(const Feed&)>;

}  // namespace ensc
