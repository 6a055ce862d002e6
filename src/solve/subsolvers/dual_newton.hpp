#pragma once

#include <functional>

#include "kernels/products.hpp"

// The elastic net with lambda < 1 as a smooth problem in the residual r = b - A c, for supports larger than the
// dimension. There ridge * c = soft_threshold(A' r).
namespace ensc {

/// rows' * weights.
Vector combination(const ConstView<double>& rows, const Vector& weights);
/// Adds weight * rows' rows to the upper triangle.
void add_outer_products(const ConstView<double>& rows, double weight, Matrix& sum);
/// A step in (0, 1] near the minimum of a convex function along a line, from its slopes.
double line_search(double first_slope, const std::function<double(double)>& slope);

struct DualProblem {
  const Matrix& atoms;  ///< as rows
  const Vector& target;
  double threshold;  ///< lambda / gamma
  double ridge;      ///< (1 - lambda) / gamma
};

/// Newton's method with a line search, from `residual`. Returns the coefficients. `scores` are the atoms' products
/// with that residual, plus any constants, which then stay in them.
Vector solve_by_dual_newton(const DualProblem& problem, Vector residual, Vector scores);

}  // namespace ensc
