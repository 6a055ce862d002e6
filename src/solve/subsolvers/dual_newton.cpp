#include "solve/subsolvers/dual_newton.hpp"

#include "kernels/factor.hpp"

namespace ensc {
namespace {

/// A line search ends when its interval or its slope has shrunk to these shares, or its step vanishes.
constexpr double kIntervalShare = 0.01;
constexpr double kSlopeShare = 0.02;
constexpr double kLeastStep = 1e-14;
/// Newton's method takes a handful. ORGEN checks the result, so stopping early is safe.
constexpr int kMostNewtonSteps = 200;

Vector soft_threshold(const Vector& values, double threshold) {
  return values - values.cwiseMax(-threshold).cwiseMin(threshold);
}

}  // namespace

Vector combination(const ConstView<double>& rows, const Vector& weights) {
  return product(weights.transpose(), rows).transpose();
}

void add_outer_products(const ConstView<double>& rows, double weight, Matrix& sum) {
  constexpr Index band = 32;
  for (Index first = 0; first < sum.rows() && rows.rows() > 0; first += band) {
    const Index width = sum.cols() - first;
    kernels::multiply_add(weight, {rows.data() + first, 1, rows.outerStride()}, block_of(rows.rightCols(width)),
                          block_of(sum.block(first, first, std::min(band, width), width)));
  }
}

double line_search(double first_slope, const std::function<double(double)>& slope) {
  double low = 0;
  double high = 1;
  for (double step = 1; high - low > kIntervalShare * high && high > kLeastStep;
       step = low == 0 ? high / 4 : (low + high) / 2) {
    const double now = slope(step);
    if (std::abs(now) <= -kSlopeShare * first_slope) return step;
    (now <= 0 ? low : high) = step;
  }
  return low > 0 ? low : high;
}

Vector solve_by_dual_newton(const DualProblem& problem, Vector residual, Vector scores) {
  const Matrix& atoms = problem.atoms;
  Matrix hessian = problem.ridge * Matrix::Identity(atoms.cols(), atoms.cols());
  Vector signs = Vector::Zero(atoms.rows());

  double step = 0;
  for (int iteration = 0; iteration < kMostNewtonSteps; ++iteration) {
    const Vector excess = soft_threshold(scores, problem.threshold);
    if (step == 1 && excess.cwiseSign() == signs) break;
    std::vector<Id> entering;
    std::vector<Id> leaving;
    for (Id i = 0; i < atoms.rows(); ++i) {
      if ((excess[i] != 0) != (signs[i] != 0)) (signs[i] == 0 ? entering : leaving).push_back(i);
    }
    const bool same_piece = excess.cwiseSign() == signs;
    signs = excess.cwiseSign();
    add_outer_products(atoms(entering, Eigen::indexing::all), 1, hessian);
    add_outer_products(atoms(leaving, Eigen::indexing::all), -1, hessian);
    Matrix factor = hessian;
    if (!kernels::cholesky(block_of(factor))) break;
    const Vector pull = problem.ridge * (residual - problem.target);
    Vector direction = -pull - combination(atoms, excess);
    kernels::cholesky_solve(block_of(factor), direction.data());
    const Vector rates = atoms * direction;
    const bool stays = soft_threshold(scores + rates, problem.threshold).cwiseSign() == signs;
    step = stays ? 1 : line_search(pull.dot(direction) + excess.dot(rates), [&](double length) {
      return (pull + length * problem.ridge * direction).dot(direction) +
             soft_threshold(scores + length * rates, problem.threshold).dot(rates);
    });
    residual += step * direction;
    scores += step * rates;
    if (same_piece && step <= kLeastStep) break;
  }
  return soft_threshold(scores, problem.threshold) / problem.ridge;
}

}  // namespace ensc
