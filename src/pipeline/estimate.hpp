#pragma once

#include "core/point_source.hpp"
#include "job/job.hpp"

namespace ensc {

struct Estimate {
  double bytes_per_node = 0;
  double seconds = 0;
  double mean_support = 0;     ///< of the last model sampled
  std::vector<double> alphas;  ///< that the automatic choice may walk through
};

/// Loads the points and solves a small sample, to foresee what `solve` would take, or with `clustering`, `cluster`.
Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering);

}  // namespace ensc
