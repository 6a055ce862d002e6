#include "kernels/factor.hpp"
#include "solve/subsolvers/support_factor.hpp"
#include "solve/subsolvers/tuning.hpp"

namespace ensc {
namespace {

/// Minimises along each coordinate in turn, and keeps slopes = q - H c.
void sweep_coordinates(const SmallProblem& problem, Vector& point, Vector& slopes) {
  for (Index i = 0; i < problem.size(); ++i) {
    const double pull = point[i] * problem.hessian(i, i) + slopes[i];
    const double next = (pull - std::clamp(pull, -problem.threshold, problem.threshold)) / problem.hessian(i, i);
    if (const double fall = std::exchange(point[i], next) - next; fall != 0) {
      kernels::multiply_add(1, {&fall, 0, 0}, problem.hessian.part(i, 0, 1, problem.size()),
                            {slopes.data(), 1, problem.size(), 0});
    }
  }
}

/// A smaller pivot, relative to its diagonal entry, leaves the problem to feature-sign search.
constexpr double kLeastBlockPivot = 1e-10;

}  // namespace

bool solve_signed(const SmallProblem& problem, std::span<const Id> places, const Vector& signs, double least_pivot,
                  Vector& values) {
  const Index size = std::ssize(places);
  const auto factor = problem.memory.cholesky.block(size, size);
  values.resize(size);
  for (Index i = 0; i < size; ++i) {
    const double* from = problem.hessian.row(places[i]);
    double* to = factor.row(i);
    for (Index j = i / 8 * 8; j < size; ++j) to[j] = from[places[j]];
    values[i] = problem.correlations[places[i]] - problem.threshold * signs[i];
  }
  if (!kernels::cholesky(factor, least_pivot)) return false;
  kernels::cholesky_solve(factor, values.data());
  return true;
}

bool try_block_pivoting(const SmallProblem& problem, Vector& coefficients) {
  const auto objective = [&](const Vector& point, const Vector& slopes) {
    return problem.threshold * point.lpNorm<1>() - point.dot(problem.correlations + slopes) / 2;
  };
  Vector point = coefficients;
  Vector slopes = problem.slopes(point);
  double lowest = objective(point, slopes);
  // Where the problem is well conditioned, these sweeps find most of the support for less than a factorisation.
  for (Index sweep = 0;
       problem.size() > tuning::kLeastSweptAtoms && sweep < problem.size() / tuning::kAtomsPerSweep; ++sweep)
    sweep_coordinates(problem, point, slopes);
  Vector signs = point.cwiseSign();
  Index fewest = problem.size() + 1;
  const auto is_wrong = [&](Index i) {
    return signs[i] != 0 ? point[i] * signs[i] <= 0 : std::abs(slopes[i]) > problem.threshold + problem.tolerance;
  };
  for (int patience = tuning::kPivotingPatience; patience >= 0;) {
    std::vector<Id> places;
    for (Id i = 0; i < problem.size(); ++i) {
      if (is_wrong(i)) signs[i] = signs[i] != 0 ? 0 : std::copysign(1.0, slopes[i]);
      if (signs[i] != 0) places.push_back(i);
    }
    Vector values;
    if (!solve_signed(problem, places, signs(places), kLeastBlockPivot, values)) return false;
    point.setZero();
    point(places) = values;
    slopes = problem.slopes(point);
    Index wrong = 0;
    for (Index i = 0; i < problem.size(); ++i) wrong += is_wrong(i) ? 1 : 0;
    if (const double value = objective(point, slopes); wrong == 0 || value < lowest) {
      lowest = value;
      coefficients = point;
    }
    if (wrong == 0) return true;
    patience -= wrong < fewest ? 0 : 1;
    fewest = std::min(fewest, wrong);
  }
  return false;
}

}  // namespace ensc
