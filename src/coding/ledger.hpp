#pragma once

#include "comm/bit_set.hpp"
#include "comm/partition.hpp"
#include "core/journal.hpp"
#include "core/stopwatch.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// Takes the solutions that a rank finishes: into the journal as they come, and to the slots' owners at the end.
/// Records name each solution's target in place of its slot, since another run may order the targets otherwise.
class Ledger {
 public:
  /// Collective. Starts with the stage's solutions in the journal, leaving out any that do not fit the problem.
  Ledger(const Communicator& comm, std::span<const Id> targets, Index atoms, Journal& journal, std::string stage);

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// The slots that came from the journal, on any rank.
  [[nodiscard]] const BitSet& restored() const { return restored_; }

  void add(Solution solution);
  /// Writes to the journal if it is time, or `now`.
  void save(bool now);
  /// Collective. The solutions of this rank's slots.
  std::vector<Solution> deliver();

 private:
  void route(const Solution& solution);

  const Communicator& comm_;
  std::span<const Id> targets_;
  Partition partition_;
  Journal& journal_;
  std::string stage_;
  BitSet restored_;
  std::vector<Solution> own_;
  std::vector<Bytes> outgoing_;
  Bytes unsaved_;
  Stopwatch since_save_;
};

/// The solutions in a journal record, or none if it is malformed.
std::vector<Solution> read_solutions(const Bytes& record, Index targets, Index atoms);

}  // namespace ensc
