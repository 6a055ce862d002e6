#include "solver/lp.hpp"
#include "solver/small_problem.hpp"

namespace ensc {
namespace {

/// Each round minimises the l1 norm weighted by the penalty's slopes, which lowers the objective. At zero the slope
/// is infinite, so the support only shrinks.
void reweight(const Problem& lasso, double p, Solution& solution) {
  const Index size = std::ssize(solution.atoms);
  if (size == 0) return;
  const double gamma = solution.facts.gamma;
  Vector residual = rows_of(lasso.targets, {&solution.facts.slot, 1}).transpose();
  const auto products = lasso.gram.products(solution.atoms, {residual}, false);
  const Eigen::Map<const Vector> correlations(products.row(size), size);
  const SmallProblem plain{products.part(0, 0, size, size), correlations, 0, 0};
  Vector point = Eigen::Map<Vector>(solution.values.data(), size);
  Matrix hessian(size, size);
  for (int round = 0;; ++round, ++solution.facts.rounds) {
    // Dividing each atom by its weight leaves a plain LASSO.
    const Vector scales = point.array().abs().pow(1 - p) / p;
    const Eigen::ArrayXd gradient = point.array().sign() / scales.array() - gamma * plain.slopes(point).array();
    solution.facts.violation = (point.array() == 0).select(0, gradient.abs()).maxCoeff();
    if (solution.facts.violation <= 1e-9 || round == 5000) break;
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j) hessian(i, j) = scales[i] * products(i, j) * scales[j];
    }
    const Vector scaled_correlations = scales.cwiseProduct(correlations);
    Vector scaled = (point.array() == 0).select(0, point.cwiseQuotient(scales));
    solve_by_feature_sign({block_of(hessian), {scaled_correlations.data(), size}, 1 / gamma, 1e-12 / gamma},
                          scaled);
    point = scaled.cwiseProduct(scales);
  }
  const std::vector<Id> atoms = std::exchange(solution.atoms, {});
  solution.values.clear();
  for (Index i = 0; i < size; ++i) {
    if (point[i] == 0) continue;
    solution.atoms.push_back(atoms[i]);
    solution.values.push_back(point[i]);
  }
  lasso.atoms().subtract(solution.atoms, solution.values.data(), residual.data());
  solution.facts.residual = residual.norm();
}

}  // namespace

BatchSolver concave_lp_solver(const Problem& lasso, double p) {
  return [lasso, p](const Feed& feed) {
    const auto give = [&](Solution solution) {
      reweight(lasso, p, solution);
      feed.give(std::move(solution));
    };
    pursuit_solver(lasso)({feed.take, give, feed.in_flight, feed.halt});
  };
}

}  // namespace ensc
