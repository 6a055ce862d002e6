#include "solver/dual_set.hpp"

#include "kernels/factor.hpp"
#include "solver/dual_newton.hpp"

namespace ensc {
namespace {

/// An iteration on heads that gains less than this per step is given up for whole atoms.
constexpr double kSlowestRate = 0.6;

}  // namespace

bool DualSet::uses_heads(Index support) const {
  return support > 48 && problem_.gram.heads().suffice(support, ridge_);
}

bool DualSet::suits(Index support) const {
  const double longest = problem_.atoms().longest;
  const bool above_rounding = ridge_ > 1e-12 * static_cast<double>(support) * longest * longest;
  return above_rounding && (support > std::max<Index>(3 * target_.size() / 2, 32) || uses_heads(support));
}

Vector DualSet::scores(std::span<const Id> ids, const Vector& residual) const {
  Vector products(std::ssize(ids));
  problem_.atoms().dot(ids, residual.data(), products.data());
  return products;
}

Vector DualSet::residual_of(std::span<const Id> ids, const Vector& coefficients) const {
  std::vector<Id> used(ids.size());
  Vector weights(coefficients.size());
  Index count = 0;
  for (Index i = 0; i < coefficients.size(); ++i) {
    used[count] = ids[i];
    weights[count] = coefficients[i];
    count += coefficients[i] != 0 ? 1 : 0;
  }
  Vector residual = target_;
  problem_.atoms().subtract(std::span(used).first(count), weights.data(), residual.data());
  return residual;
}

/// Solves on the heads with the rest of each score held fixed, then brings that up to date. Empty if it is too
/// slow.
Vector DualSet::solve_on_heads(std::span<const Id> ids, Vector residual, double tolerance) const {
  const Heads& heads = problem_.gram.heads();
  const Matrix rows = heads.of(ids);
  const Vector target = heads.of(target_);
  Vector coefficients;
  Vector rests;
  for (double last_change = HUGE_VAL;; residual = residual_of(ids, coefficients)) {
    const Vector head = heads.of(residual);
    const Vector all = scores(ids, residual);
    const Vector before = std::exchange(rests, all - rows * head);
    if (before.size() > 0) {
      const double change = (rests - before).lpNorm<Eigen::Infinity>();
      if (change <= tolerance) return coefficients;
      if (!(change < kSlowestRate * std::exchange(last_change, change))) return {};
    }
    coefficients = solve_by_dual_newton({rows, target, threshold_, ridge_}, head, all);
  }
}

Vector DualSet::solve(std::span<const Id> ids, Index support, const Vector& residual, double tolerance) const {
  if (uses_heads(support)) {
    if (Vector coefficients = solve_on_heads(ids, residual, tolerance); coefficients.size() > 0)
      return coefficients;
  }
  return solve_by_dual_newton({rows_of(problem_.atoms(), ids), target_, threshold_, ridge_}, residual,
                              scores(ids, residual));
}

/// Iterative refinement, with the Hessian of `rows` inverted by Woodbury's identity. That divides by the small
/// ridge, so even whole atoms need a few steps.
Vector DualSet::refine(std::span<const Id> ids, const Vector& signs, const Matrix& rows, bool approximate) const {
  Matrix factor = ridge_ * Matrix::Identity(rows.cols(), rows.cols());
  add_outer_products(rows, 1, factor);
  if (!kernels::cholesky(block_of(factor))) return {};
  Vector coefficients = Vector::Zero(rows.rows());
  double last_slope = HUGE_VAL;
  for (int step = 0; approximate || step < 3; ++step) {
    const Vector slopes = scores(ids, residual_of(ids, coefficients)) - ridge_ * coefficients - threshold_ * signs;
    const double slope = slopes.lpNorm<Eigen::Infinity>();
    if (slope <= 1e-12 * threshold_) break;
    if (approximate && step > 2 && !(slope < kSlowestRate * last_slope))
      return slope <= 1e-10 * threshold_ ? coefficients : Vector();
    last_slope = slope;
    Vector inner = combination(rows, slopes);
    kernels::cholesky_solve(block_of(factor), inner.data());
    coefficients += (slopes - rows * inner) / ridge_;
  }
  return coefficients;
}

Vector DualSet::solve_signed(std::span<const Id> ids, const Vector& signs) const {
  if (uses_heads(std::ssize(ids))) {
    if (Vector values = refine(ids, signs, problem_.gram.heads().of(ids), true); values.size() > 0) return values;
  }
  return refine(ids, signs, rows_of(problem_.atoms(), ids), false);
}

}  // namespace ensc
