#pragma once

#include "comm/communicator.hpp"
#include "core/journal.hpp"
#include "job/phases.hpp"

namespace ensc {

/// What every stage of a job needs. Functions that take one are collective.
struct Job {
  const Communicator& comm;
  Journal& journal;
  PhaseClock clock{comm};
};

}  // namespace ensc
