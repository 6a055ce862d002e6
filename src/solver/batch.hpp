#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "solver/problem.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// Enough targets to spread the cost of reading a tile, and few enough that their codes stay in cache.
constexpr Index kMostInFlight = 378;

/// Fewer will do for a dictionary that stays in cache, and long targets go fewer at a time to bound a thread's
/// memory.
inline Index most_in_flight(Index atoms, Index dimension) {
  return std::clamp<Index>(std::min(atoms / 24, 4'000'000 / dimension), 24, kMostInFlight);
}

/// Where one thread gets its tasks and leaves its solutions.
struct Feed {
  /// The next task, if one is ready. With `wait`, nothing means that no more will come.
  std::function<std::optional<Task>(bool wait)> take;
  std::function<void(Solution)> give;
  Index in_flight = 1;  ///< the most targets to work on together
  /// Once set, the solver returns soon and drops its unfinished targets.
  const std::atomic<bool>& halt;
};

/// Solves a feed's tasks on the calling thread. Several threads may call one at once.
using BatchSolver = std::function<void(const Feed&)>;

/// Solves tasks on the calling thread. The solutions come in order of slot.
std::vector<Solution> solve_here(const BatchSolver& solver, const std::vector<Task>& tasks);

/// The solver for the problem's model. Its targets move together, so that each search is one matrix product.
BatchSolver pursuit_solver(const Problem& problem);

}  // namespace ensc
