#pragma once

#include "comm/communicator.hpp"
#include "core/stopwatch.hpp"
#include "ensc/results.hpp"

namespace ensc {

/// Charges time and traffic to the phases of a job. All ranks enter the same phases.
class PhaseClock {
 public:
  explicit PhaseClock(const Communicator& comm) : comm_(comm) {}

  /// Ends the current phase. A phase may be entered many times.
  void enter(std::string_view name);
  /// Collective. Ends the current phase, and returns them all in order of first entry.
  std::vector<Phase> report();

 private:
  const Communicator& comm_;
  std::vector<std::string> names_;
  std::vector<PhaseCost> costs_;
  Index current_ = -1;
  Stopwatch since_entry_;
  Traffic at_entry_;
};

}  // namespace ensc
