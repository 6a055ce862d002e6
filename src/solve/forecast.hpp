#pragma once

#include "parallel/communicator.hpp"
#include "solve/orgen/batch.hpp"

namespace ensc {

/// Solves the self-expression tasks of some slots on the calling thread, and returns their nonzeros.
Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, std::span<const Id> slots);

struct SolveForecast {
  double seconds;  ///< for all the ids, on all the job's threads
  double mean_support;
};

/// The slots that are solved together with one.
using CellAt = std::function<Range(Index)>;

/// Collective. Every thread solves runs of neighbouring slots, as in the job: whole cells, if there are any. The
/// sample grows until it is long enough to time.
SolveForecast forecast_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids,
                             const CellAt& cell_at);

}  // namespace ensc
