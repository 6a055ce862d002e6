#pragma once

#include "parallel/job.hpp"
#include "points/held/points.hpp"
#include "points/held/slots.hpp"
#include "solve/orgen/solution.hpp"

// How the commands of self-expression begin and end.
namespace ensc {

struct PointsWanted {
  MemoryNeed later;                      ///< after the solve
  std::string job;                       ///< the command and its options, which the journal is tied to
  const Coefficients* solved = nullptr;  ///< an earlier solve, whose preprocessing to use; refused if of other data
};

/// Loads the points, and opens the journal.
Points open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted);

/// Collective. Loads points as an earlier solve did, and refuses them if they are not the same.
Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          const LaterNeed& later_need);

/// Sets copies and zero points aside, and notes what the points are like. Refuses points that are all zero, and
/// with `to_cluster`, ones that a swamping feature turns into copies.
Slots give_slots(Job& job, const Points& points, const PointSource& source, bool to_cluster = false,
                 SlotOrder order = SlotOrder::direction);

/// From the solutions of this rank's slots.
Coefficients self_expression_of(Job& job, const Points& points, const Slots& slots, std::vector<Solution> solutions,
                                const Model& model, Search search);

}  // namespace ensc
