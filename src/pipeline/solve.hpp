#pragma once

#include "core/point_source.hpp"
#include "job/job.hpp"

namespace ensc {

/// Self-expression: each point's coefficients over the others.
Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options);

}  // namespace ensc
