#pragma once

#include "base/bit_set.hpp"
#include "base/stopwatch.hpp"
#include "ensc/journal.hpp"
#include "solve/schedule/solution_router.hpp"

namespace ensc {

/// Takes the solutions that a rank finishes: into the journal as they come, and to the slots' owners at the end.
/// Records name each solution's target in place of its slot, since another run may order the targets otherwise.
class Ledger {
 public:
  /// Collective. Starts with the stage's solutions in the journal and the `adopted` records, leaving out any that
  /// do not fit the problem.
  Ledger(const Communicator& comm, std::span<const Id> targets, Index atoms, Journal* journal, std::string stage,
         std::span<const Bytes> adopted = {});

  [[nodiscard]] const Partition& partition() const { return router_.partition(); }
  /// The slots that came from the journal, on any rank.
  [[nodiscard]] const BitSet& restored() const { return restored_; }

  void add(Solution solution);
  /// Writes to the journal if it is time, or `now`.
  void save(bool now);
  /// Collective. The solutions of this rank's slots.
  std::vector<Solution> deliver() { return router_.deliver(); }

 private:
  std::span<const Id> targets_;
  SolutionRouter router_;
  Journal* journal_;
  std::string stage_;
  BitSet restored_;
  Bytes unsaved_;
  Stopwatch since_save_;
};

/// A solution in a journal, where its target's number takes the bytes of its slot.
struct SavedSolution {
  Id target;
  Solution solution;  ///< without a slot
};

/// Those of a journal record, or none if it is malformed.
std::vector<SavedSolution> read_solutions(const Bytes& record, Index targets, Index atoms);

}  // namespace ensc
