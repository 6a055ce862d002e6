#pragma once

#include "ensc/journal.hpp"
#include "parallel/communicator.hpp"
#include "parallel/phases.hpp"

namespace ensc {

/// What every stage of a job needs. Functions that take one are collective.
struct Job {
  const Communicator& comm;
  Journal* journal = nullptr;
  PhaseClock clock{comm};
};

}  // namespace ensc
