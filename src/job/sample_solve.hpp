#pragma once

#include "comm/communicator.hpp"
#include "solver/batch.hpp"

namespace ensc {

/// Solves `count` self-expression tasks on the calling thread, in runs of neighbouring slots that are evenly
/// spread, and returns their nonzeros. `phase`, from 0 to 1, shifts the runs.
Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, Index count, Index run,
                            double phase = 0);

struct SolveForecast {
  double seconds;  ///< for all the ids, on all the job's threads
  double mean_support;
};

/// Collective. Every thread solves runs of neighbouring slots, as in the job. The sample grows until it is long
/// enough to time.
SolveForecast forecast_solve(const Communicator& comm, const BatchSolver& solver, std::span<const Id> ids,
                             Index least_run);

}  // namespace ensc
