#pragma once

#include "base/memory_need.hpp"
#include "ensc/results.hpp"
#include "points/held/slots.hpp"
#include "solve/orgen/solution.hpp"

// Between solutions, which go by slot, and a result's coefficients, which are in input order. Calls are collective.
namespace ensc {

/// Moves solutions from the owners of their slots to the owners of their targets, among `count` in all.
/// Targets without a slot get empty rows.
Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms,
                                  Search search = Search::exact);

/// The rows of an earlier result that belong to this rank's slots.
std::vector<Solution> solutions_of(const Coefficients& coefficients, const Slots& slots);

/// For solutions that are kept, with `support` nonzeros each.
inline MemoryNeed solutions_need(const Communicator& comm, Index rows, double support) {
  constexpr double facts_and_vectors = 100;
  return {0, real(rows) / comm.size() * (facts_and_vectors + kEntryBytes * support)};
}

/// For solutions while they are collected, when they stand beside the result and the buffers that they travel in.
inline MemoryNeed collecting_need(const Communicator& comm, Index rows, double support) {
  return {0, 2 * solutions_need(comm, rows, support).per_rank + 2 * support * real(rows) / comm.size()};
}

}  // namespace ensc
