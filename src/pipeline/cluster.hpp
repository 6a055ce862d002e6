#pragma once

#include "core/point_source.hpp"
#include "pipeline/job.hpp"

namespace ensc {

/// The main job. Each rank gets its own share of the exemplars. With `solved`, an earlier result for the same data,
/// it takes the place of the solve.
Clustering cluster_points(Job& job, const PointSource& source, const ClusterOptions& options,
                          std::optional<Coefficients> solved = {});

/// The memory that each rank needs after the solve.
double clustering_bytes_per_point(const Communicator& comm, const ClusterOptions& options);

}  // namespace ensc
