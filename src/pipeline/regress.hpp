#pragma once

#include "core/point_source.hpp"
#include "job/job.hpp"

namespace ensc {

/// Each target's coefficients over the atoms.
Coefficients regress_targets(Job& job, const PointSource& atom_source, const PointSource& target_source,
                             const RegressOptions& options);

std::string describe(const RegressOptions& options);
/// Everything that ranks must agree on, even if it is not valid.
std::string all_settings(const RegressOptions& options);

}  // namespace ensc
