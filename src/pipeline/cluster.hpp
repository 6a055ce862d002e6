#pragma once

#include "core/point_source.hpp"
#include "job/job.hpp"

namespace ensc {

/// The main job. Each rank gets its own share of the exemplars. With `solved`, an earlier result for the same data,
/// it takes the place of the solve.
Clustering cluster_points(Job& job, const PointSource& source, const ClusterOptions& options,
                          std::optional<Coefficients> solved = {});

}  // namespace ensc
