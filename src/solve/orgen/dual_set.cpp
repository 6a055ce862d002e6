#include "solve/orgen/dual_set.hpp"

#include "kernels/factor.hpp"
#include "solve/search/slacks.hpp"
#include "solve/subsolvers/dual_newton.hpp"

namespace ensc {
namespace {

/// The dual divides by the ridge, so it must stand this far above the rounding of the support's Gram matrix.
constexpr double kLeastRidge = 1e-12;
/// Relative to the threshold: where refinement ends.
constexpr double kRefined = 1e-12;
constexpr int kWholeRefinements = 3;

}  // namespace

bool DualSet::suits(Index support) const {
  const double longest = problem_.atoms().longest;
  const bool above_rounding = ridge_ > kLeastRidge * static_cast<double>(support) * longest * longest;
  return above_rounding &&
         (support > std::max(static_cast<Index>(tuning::kDualSupportShare * static_cast<double>(target_.size())),
                             tuning::kLeastDualAtoms) ||
          problem_.low_rank.suffices(support, ridge_));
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

/// Solves on the low-rank part with the rest of each score held fixed, then brings that up to date. Empty if it is
/// too slow.
Vector DualSet::solve_on_low_rank(std::span<const Id> ids, Vector residual, double tolerance) const {
  const Matrix rows = problem_.low_rank.of(ids);
  const Vector target = problem_.low_rank.of(target_);
  Vector coefficients;
  Vector rests;
  for (double last_change = HUGE_VAL;; residual = residual_of(ids, coefficients)) {
    const Vector part = problem_.low_rank.of(residual);
    const Vector all = scores(ids, residual);
    const Vector before = std::exchange(rests, all - rows * part);
    if (before.size() > 0) {
      const double change = (rests - before).lpNorm<Eigen::Infinity>();
      if (change <= tolerance) return coefficients;
      if (!(change < tuning::kSlowestRate * std::exchange(last_change, change))) return {};
    }
    coefficients = solve_by_dual_newton({rows, target, threshold_, ridge_}, part, all);
  }
}

DualSet::Answer DualSet::solve(std::span<const Id> ids, Index support, const Vector& residual, double tolerance,
                               bool may_be_loose) const {
  if (problem_.low_rank.suffices(support, ridge_)) {
    const double loosened = may_be_loose ? std::max(tuning::kLooseTolerance * threshold_, tolerance) : tolerance;
    if (Vector found = solve_on_low_rank(ids, residual, loosened); found.size() > 0)
      return {std::move(found), loosened > tolerance};
  }
  return {solve_by_dual_newton({rows_of(problem_.atoms(), ids), target_, threshold_, ridge_}, residual,
                               scores(ids, residual))};
}

/// Iterative refinement, with the Hessian of `rows` inverted by Woodbury's identity. That divides by the small
/// ridge, so even whole atoms need a few steps.
Vector DualSet::refine(std::span<const Id> ids, const Vector& signs, const Matrix& rows, bool approximate) const {
  Matrix factor = ridge_ * Matrix::Identity(rows.cols(), rows.cols());
  add_outer_products(rows, 1, factor);
  if (!kernels::cholesky(block_of(factor))) return {};
  Vector coefficients = Vector::Zero(rows.rows());
  double last_slope = HUGE_VAL;
  for (int step = 0; approximate || step < kWholeRefinements; ++step) {
    const Vector slopes = scores(ids, residual_of(ids, coefficients)) - ridge_ * coefficients - threshold_ * signs;
    const double slope = slopes.lpNorm<Eigen::Infinity>();
    if (slope <= kRefined * threshold_) break;
    if (approximate && step >= kWholeRefinements && !(slope < tuning::kSlowestRate * last_slope))
      return slope <= slack::kAim * threshold_ ? coefficients : Vector();
    last_slope = slope;
    Vector inner = combination(rows, slopes);
    kernels::cholesky_solve(block_of(factor), inner.data());
    coefficients += (slopes - rows * inner) / ridge_;
  }
  return coefficients;
}

Vector DualSet::solve_signed(std::span<const Id> ids, const Vector& signs) const {
  if (problem_.low_rank.suffices(std::ssize(ids), ridge_)) {
    if (Vector values = refine(ids, signs, problem_.low_rank.of(ids), true); values.size() > 0) return values;
  }
  return refine(ids, signs, rows_of(problem_.atoms(), ids), false);
}

}  // namespace ensc
