#pragma once

#include "job/point_set.hpp"
#include "job/prepared_atoms.hpp"

namespace ensc {

/// The solves that the automatic choice may look at.
struct WalkPlan {
  std::vector<Model> models;  ///< rising alphas, or just the one that the user fixed
  Search search = Search::exact;
  std::string purpose;  ///< tells these solves from others, in progress reports and the journal
};

/// Collective. Large sets are explored by local solves, and nearly parallel points get a larger lambda.
WalkPlan plan_walk(Job& job, PreparedAtoms& prepared, const PointSet& points, const ClusterOptions& options);

}  // namespace ensc
