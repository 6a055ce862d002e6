#include "job/sample_solve.hpp"

#include "core/stopwatch.hpp"

namespace ensc {
namespace {

constexpr Index kSampleRuns = 16;
constexpr double kSampleSeconds = 0.3;

}  // namespace

Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, Index count, Index run,
                            double phase) {
  const Index slots = std::ssize(ids);
  const auto shift = static_cast<Index>(phase * static_cast<double>(run * slots) / static_cast<double>(count));
  std::vector<Task> tasks(count);
  for (Index i = 0; i < count; ++i) {
    tasks[i].start.facts.slot = static_cast<Id>((i / run * run * slots / count + i % run + shift) % slots);
    tasks[i].target = ids[tasks[i].start.facts.slot];
  }
  Index nonzeros = 0;
  for (const Solution& solution : solve_here(solver, std::move(tasks))) nonzeros += std::ssize(solution.atoms);
  return nonzeros;
}

SolveForecast forecast_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids,
                             Index least_run) {
  for (Index count = 4;; count *= 4) {
    count = std::min(count, std::ssize(ids));
    std::atomic<Index> nonzeros = 0;
    const Stopwatch clock;
    comm.for_each(comm.threads(), [&](Index) {
      nonzeros +=
          count_sample_nonzeros(solver, ids, count, std::max(count / kSampleRuns, std::min(least_run, count)), 0.5);
    });
    const double seconds = comm.max(clock.seconds());
    if (seconds <= kSampleSeconds && count < std::ssize(ids)) continue;
    return {seconds * static_cast<double>(ids.size()) / static_cast<double>(count * comm.total_threads()),
            comm.max(static_cast<double>(nonzeros) / static_cast<double>(count * comm.threads()))};
  }
}

}  // namespace ensc
