#include "solve/forecast.hpp"

#include "base/sampling.hpp"
#include "base/stopwatch.hpp"
#include "solve/local/sizes.hpp"

namespace ensc {
namespace {

constexpr Index kSampleRuns = 16;
constexpr double kSampleSeconds = 0.3;

/// Evenly spread runs with about `count` of the slots in all, each widened to its cell.
std::vector<Id> sample_runs(Index slots, Index count, const CellAt& cell_at) {
  if (count >= slots) return first_ids(slots);
  const Index runs = cell_at ? divide_up(count, local::kCellAtoms) : std::min(count, kSampleRuns);
  std::vector<Id> sample;
  for (Index i = 0; i < runs; ++i) {
    const Index first = (2 * i + 1) * (slots - count) / (2 * runs) + i * count / runs;
    const Range run = cell_at ? cell_at(first) : Range{first, first + count / runs};
    for (Index slot = run.begin; slot < run.end; ++slot) {
      if (sample.empty() || slot > sample.back()) sample.push_back(static_cast<Id>(slot));
    }
  }
  return sample;
}

}  // namespace

Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, std::span<const Id> slots) {
  std::vector<Task> tasks;
  for (const Id slot : slots) tasks.push_back({ids[slot], {{slot_at(slot)}, {}, {}}});
  Index nonzeros = 0;
  for (const Solution& solution : solve_here(solver, std::move(tasks))) nonzeros += std::ssize(solution.atoms);
  return nonzeros;
}

SolveForecast forecast_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids,
                             const CellAt& cell_at) {
  for (Index count = cell_at ? local::kCellAtoms : 4;; count *= 4) {
    const std::vector<Id> slots = sample_runs(std::ssize(ids), count, cell_at);
    std::atomic<Index> nonzeros = 0;
    const Stopwatch clock;
    comm.for_each(comm.threads(), [&](Index) { nonzeros += count_sample_nonzeros(solver, ids, slots); });
    const double seconds = comm.max(clock.seconds());
    if (seconds <= kSampleSeconds && slots.size() < ids.size()) continue;
    const auto size = static_cast<double>(slots.size());
    return {seconds * static_cast<double>(ids.size()) / size / static_cast<double>(comm.total_threads()),
            comm.max(static_cast<double>(nonzeros) / size / comm.threads())};
  }
}

}  // namespace ensc
