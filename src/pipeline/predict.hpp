#pragma once

#include "core/fitted_model.hpp"
#include "job/job.hpp"

namespace ensc {

struct Prediction : Assignment {
  std::uint64_t input_identity = 0;
};

/// Whether more of the points are unlike the model's than chance explains.
bool looks_unlike(const Assignment& prediction);

/// Expresses each point by the model's exemplars, and labels it by a vote of its largest coefficients. A model
/// without exemplars takes the nearest subspace.
///
/// If the model names its features and the source has `feature_namings`, features are matched by name.
Prediction predict_points(Job& job, const PointSource& source, const FittedModel& model,
                          std::span<const std::vector<std::string>> feature_namings = {});

}  // namespace ensc
