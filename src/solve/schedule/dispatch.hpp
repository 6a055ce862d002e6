#pragma once

#include "ensc/journal.hpp"
#include "parallel/communicator.hpp"
#include "solve/orgen/feed.hpp"
#include "solve/schedule/coordinator.hpp"

namespace ensc {

struct Workload {
  std::span<const Id> targets;  ///< by slot
  Index atoms = 0;              ///< in the dictionary
  std::string name;             ///< for progress, and the journal's stage
  /// Solutions of this rank's slots to start from, on all ranks or none.
  const std::vector<Solution>* starts = nullptr;
  RunEnd run_end = alone;
  /// Tells the dictionary from others that a job with the same input and options could make, so that their saved
  /// solutions are never mixed.
  std::string variant{};
  /// Further saved solutions, each numbered by its target, that are known to be those of this dictionary.
  std::vector<Bytes> adopted{};
};

/// Solves every target, and returns the solutions of the slots that this rank owns. Collective.
///
/// Rank 0 hands out runs of slots on request, and solves too. Ranks ask before they run dry, for about a fifth of a
/// second's work, so a slow rank holds little and rank 0 answers a few messages per rank and second.
std::vector<Solution> solve_all(const Communicator& comm, const BatchSolver& solver, const Workload& workload,
                                Journal* journal);

}  // namespace ensc
