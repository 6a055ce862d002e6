#pragma once

#include "ensc/options.hpp"
#include "kernels/products.hpp"

namespace ensc {

struct SmallMemory;

/// The elastic net on an active set, divided by gamma: minimise c' H c / 2 - q' c + threshold |c|_1.
struct SmallProblem {
  kernels::Block<const double> hessian;   ///< H: the Gram matrix, plus (1 - lambda) / gamma on the diagonal
  Eigen::Map<const Vector> correlations;  ///< q: the atoms' products with the target
  double threshold;                       ///< lambda / gamma
  double tolerance;                       ///< on the optimality conditions
  SmallMemory& memory;

  [[nodiscard]] Index size() const { return correlations.size(); }
  /// H c. It reads only the rows for runs of nonzero coefficients.
  [[nodiscard]] Vector times(const Vector& coefficients) const {
    Vector sum = Vector::Zero(size());
    for (Index first = 0, end = 0; first < size(); first = ++end) {
      while (end < size() && coefficients[end] != 0) ++end;
      if (end == first) continue;
      kernels::multiply_add(1, {&coefficients[first], 0, 1}, hessian.part(first, 0, end - first, size()),
                            {sum.data(), 1, size(), size()});
    }
    return sum;
  }
  [[nodiscard]] Vector slopes(const Vector& coefficients) const { return correlations - times(coefficients); }
};

/// The minimiser over the atoms at `places`, with their signs taken as given. False if they are nearly dependent.
bool solve_signed(const SmallProblem& problem, std::span<const Id> places, const Vector& signs, double least_pivot,
                  Vector& values);

/// Block principal pivoting: swaps all the wrong atoms at once and factors afresh, which beats updates when there
/// are hundreds. It may cycle; then it returns false, leaving coefficients that are no worse than before.
bool try_block_pivoting(const SmallProblem& problem, Vector& coefficients);

/// The subsolvers. Each takes `coefficients` to the minimum, or for the last two close to it. H may be singular.

/// Feature-sign search (Lee, Battle, Raina and Ng, 2006), adding several atoms per step.
void solve_by_feature_sign(const SmallProblem& problem, Vector& coefficients);
/// Least angle regression with the LASSO rule (Efron, Hastie, Johnstone and Tibshirani, 2004), always from zero.
void solve_by_lars(const SmallProblem& problem, Vector& coefficients);
/// Gradient projection with Barzilai-Borwein steps (GPSR-BB: Figueiredo, Nowak and Wright, 2007).
void solve_by_gpsr(const SmallProblem& problem, Vector& coefficients, Index most_steps);

/// Runs a subsolver. Feature-sign search then checks the answer, and removes what violations are left.
inline void solve_small(Subsolver subsolver, const SmallProblem& problem, Vector& coefficients) {
  if (subsolver == Subsolver::lars) solve_by_lars(problem, coefficients);
  constexpr Index gpsr_steps = 80;  // an ill-conditioned problem would take tens of thousands
  if (subsolver == Subsolver::gpsr) solve_by_gpsr(problem, coefficients, gpsr_steps);
  solve_by_feature_sign(problem, coefficients);
}

}  // namespace ensc
