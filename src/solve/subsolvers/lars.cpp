#include "solve/subsolvers/support_factor.hpp"

namespace ensc {

void solve_by_lars(const SmallProblem& problem, Vector& coefficients) {
  SupportFactor& factor = problem.memory.factor;
  factor.reset(problem);
  // The factor knows the support's optimum at the final threshold. `excess` above that threshold, the coefficients
  // lie at goal - excess * rates, so each event on the path is the root of a linear equation.
  Vector goal;
  Vector rates;
  double excess = HUGE_VAL;
  for (Index step = 0; step < 100 + 20 * problem.size(); ++step) {
    goal = Eigen::Map<const Vector>(factor.optimum().data(), problem.size());
    factor.drift(rates);
    const Vector turns = problem.times(rates);
    double next = 0;
    Id changing = -1;
    for (Id i = 0; i < problem.size(); ++i) {
      double event = 0;
      if (factor.sign(i) != 0) {
        if (goal[i] * factor.sign(i) < 0 && rates[i] * factor.sign(i) < 0) event = goal[i] / rates[i];
      } else if (const double slope = factor.slopes()[i];
                 std::abs(slope) > problem.threshold + problem.tolerance && !factor.spans(i)) {
        event = (std::abs(slope) - problem.threshold) / std::max(1 - std::copysign(1.0, slope) * turns[i], 1e-12);
      }
      if (std::min(event, excess) > next) {
        next = std::min(event, excess);
        changing = i;
      }
    }
    if (changing < 0) break;
    excess = next;
    if (factor.sign(changing) == 0) {
      factor.add(changing, std::copysign(1.0, factor.slopes()[changing]));
    } else {
      factor.remove(std::ranges::find(factor.members(), changing) - factor.members().begin());
    }
  }
  coefficients = goal;
}

}  // namespace ensc
