#include "solver/gpsr.hpp"

#include "solver/small_problem.hpp"

namespace ensc {

void project_gradients(const std::function<Vector(const Vector&)>& times_hessian, const Vector& correlations,
                       double threshold, double tolerance, Index most_steps, Vector& coefficients) {
  using Array = Eigen::ArrayXd;
  Array slopes = correlations - times_hessian(coefficients);
  double scale = 1;
  for (Index step = 0; step < most_steps; ++step) {
    const auto values = coefficients.array();
    const double violation =
        (values == 0).select(slopes.abs() - threshold, (slopes - threshold * values.sign()).abs()).maxCoeff();
    if (violation <= tolerance) return;
    const Array rise = (scale * (slopes - threshold)).max(-values.max(0));
    const Array fall = (scale * (-slopes - threshold)).max(values.min(0));
    const Vector direction = rise - fall;
    const Vector bend = times_hessian(direction);
    const double curvature = direction.dot(bend);
    const double gain = (slopes * direction.array()).sum() - threshold * (rise + fall).sum();
    if (!(gain > 0)) return;
    const double length = curvature > gain ? gain / curvature : 1;
    coefficients += length * direction;
    slopes -= length * bend.array();
    scale = curvature > 0 ? std::clamp((rise.square() + fall.square()).sum() / curvature, 1e-30, 1e30) : 2 * scale;
  }
}

void solve_by_gpsr(const SmallProblem& problem, Vector& coefficients) {
  const auto times_hessian = [&](const Vector& vector) -> Vector {
    return problem.correlations - problem.slopes(vector);
  };
  project_gradients(times_hessian, problem.correlations, problem.threshold,
                    std::max(problem.tolerance, 1e-7 * problem.threshold), 20000, coefficients);
}

}  // namespace ensc
