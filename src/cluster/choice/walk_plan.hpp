#pragma once

#include "points/held/slots.hpp"
#include "solve/solver.hpp"

namespace ensc {

/// The solves that the automatic choice may look at.
struct WalkPlan {
  std::vector<Model> models;  ///< rising alphas, or just the one that the user fixed
  Search search = Search::exact;
  std::string purpose;  ///< tells these solves from others, in progress reports and the journal
};

/// Collective. Large sets are explored by local solves, and nearly parallel points get a larger lambda.
WalkPlan plan_walk(Job& job, Solver& prepared, const Slots& points, const ClusterOptions& options);

}  // namespace ensc
