#pragma once

#include "core/point_source.hpp"
#include "pipeline/point_set.hpp"

namespace ensc {

/// Self-expression: each point's coefficients over the others.
Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options);

/// Loads the points of a self-expression job, and opens its journal. `settings` adds to what the journal is tied
/// to.
PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, double bytes_per_point,
                     std::string_view settings);

/// Describes the settings that decide a model's solutions.
std::string describe(const Model& model);

}  // namespace ensc
