#pragma once

#include <functional>

#include "base/bit_set.hpp"

namespace ensc {

/// For a slot, the end of the run of slots that is best solved with it, by one thread.
using RunEnd = std::function<Index(Index)>;
inline Index alone(Index slot) { return slot + 1; }

/// From a rank to the coordinator.
struct Request {
  Index wanted = 0;       ///< slots; none for a mere report
  Index finished = 0;     ///< since its last request
  std::int64_t halt = 0;  ///< it failed or was asked to stop
};

/// The answer to each request.
struct Grant {
  enum class Outlook : std::int64_t { more, exhausted, halt };
  Range slots;
  Outlook outlook = Outlook::more;
};

/// Rank 0's view of a solve: it hands out each slot once. It knows nothing of MPI or of time.
class Coordinator {
 public:
  /// `done` marks the slots that need no solve. A grant never crosses `owner_end(its first slot)`, so that one rank
  /// holds all its warm starts. Otherwise it ends with a run, if it can.
  Coordinator(Index slots, const BitSet& done, int ranks, std::function<Index(Index)> owner_end,
              RunEnd run_end = alone);

  /// Grants shrink towards the end, so that ranks finish together. After one rank halts, every answer says so.
  Grant answer(const Request& request);
  [[nodiscard]] Index finished() const { return finished_; }

 private:
  Index slots_;
  const BitSet& done_;
  int ranks_;
  std::function<Index(Index)> owner_end_;
  RunEnd run_end_;
  Index finished_;
  Index unassigned_;
  Index next_ = 0;
  bool halted_ = false;
};

}  // namespace ensc
