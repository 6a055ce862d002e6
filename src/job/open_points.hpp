#pragma once

#include "core/point_source.hpp"
#include "job/describe.hpp"
#include "job/point_set.hpp"

namespace ensc {

struct PointsWanted {
  MemoryNeed later;                      ///< after the solve
  std::string settings;                  ///< that the journal is tied to
  const Coefficients* solved = nullptr;  ///< an earlier solve, whose preprocessing to use; refused if of other data
};

/// Loads the points of a self-expression job, and opens its journal.
PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted);

/// Collective. Loads points as an earlier solve did, and refuses them if they are not the same.
Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          MemoryNeed other_need);

}  // namespace ensc
