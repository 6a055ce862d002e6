#pragma once

#include <functional>

#include "ensc/types.hpp"

namespace ensc {

/// Gradient projection with Barzilai-Borwein steps (GPSR-BB: Figueiredo, Nowak and Wright, 2007), for
/// c' H c / 2 - q' c + threshold |c|_1, where `times_hessian` applies H. It splits c into its positive and negative
/// parts, and runs until no optimality condition is off by more than `tolerance`, or for `most_steps`.
void project_gradients(const std::function<Vector(const Vector&)>& times_hessian, const Vector& correlations,
                       double threshold, double tolerance, Index most_steps, Vector& coefficients);

}  // namespace ensc
