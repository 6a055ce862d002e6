#include "solve/subsolvers/small_problem.hpp"

namespace ensc {

namespace {

/// A share of the threshold. Feature-sign search finishes the job, so this need only come close.
constexpr double kGpsrTolerance = 1e-7;

}  // namespace

// The coefficients are split into positive and negative parts, which `rise` and `fall` move.
void solve_by_gpsr(const SmallProblem& problem, Vector& coefficients, Index most_steps) {
  using Array = Eigen::ArrayXd;
  const double threshold = problem.threshold;
  const double tolerance = std::max(problem.tolerance, kGpsrTolerance * threshold);
  Array slopes = problem.slopes(coefficients);
  double scale = 1;
  for (Index step = 0; step < most_steps; ++step) {
    const auto values = coefficients.array();
    const double violation =
        (values == 0).select(slopes.abs() - threshold, (slopes - threshold * values.sign()).abs()).maxCoeff();
    if (violation <= tolerance) return;
    const Array rise = (scale * (slopes - threshold)).max(-values.max(0));
    const Array fall = (scale * (-slopes - threshold)).max(values.min(0));
    const Vector direction = rise - fall;
    const Vector bend = problem.times(direction);
    const double curvature = direction.dot(bend);
    const double gain = (slopes * direction.array()).sum() - threshold * (rise + fall).sum();
    if (!(gain > 0)) return;
    const double length = curvature > gain ? gain / curvature : 1;
    coefficients += length * direction;
    slopes -= length * bend.array();
    scale = curvature > 0 ? std::clamp((rise.square() + fall.square()).sum() / curvature, 1e-30, 1e30) : 2 * scale;
  }
}

}  // namespace ensc
