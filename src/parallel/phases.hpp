#pragma once

#include "base/scope_exit.hpp"
#include "base/stopwatch.hpp"
#include "ensc/results.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Charges time and traffic to the phases of a job. All ranks enter the same phases.
class PhaseClock {
 public:
  explicit PhaseClock(const Communicator& comm) : comm_(comm) {}

  /// Charges a phase while the guard lives, apart from the phases that begin within it. A phase may recur.
  [[nodiscard]] auto time(std::string_view name) {
    const Index outer = current_;
    switch_to(number_of(name));
    return ScopeExit([this, outer] { switch_to(outer); });
  }
  /// Collective. All phases so far, in the order in which they first began.
  std::vector<Phase> report();

 private:
  Index number_of(std::string_view name);
  void switch_to(Index phase);

  const Communicator& comm_;
  std::vector<std::string> names_;
  std::vector<PhaseCost> costs_;
  Index current_ = -1;
  Stopwatch since_entry_;
  Traffic at_entry_;
};

}  // namespace ensc
