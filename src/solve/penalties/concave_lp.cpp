#include "solve/penalties/lp.hpp"

namespace ensc {
namespace {

/// Reweighting ends at this gradient, or after so many rounds.
constexpr double kLeastGradient = 1e-9;
constexpr int kMostReweightings = 5000;

/// Each round minimises the l1 norm weighted by the penalty's slopes, which lowers the objective. At zero the slope
/// is infinite, so the support only shrinks. The targets are in input order, so a slot is its target's place.
void reweight(const Problem& lasso, double p, Solution& solution, Workspace& workspace) {
  const Index size = std::ssize(solution.atoms);
  if (size == 0) return;
  const double gamma = solution.facts.gamma;
  Vector residual = rows_of(lasso.targets, std::array{place(solution.facts.slot)}).transpose();
  const Target target{residual};
  workspace.gram.start({lasso.atoms(), lasso.coarse_atoms(), lasso.table, target, 0});
  workspace.gram.compute(solution.atoms, Precision::full);
  const auto products = workspace.gram.hessian();
  const auto correlations = workspace.gram.correlations();
  const SmallProblem plain{products, correlations, 0, 0, workspace.small};
  Vector point = Eigen::Map<Vector>(solution.values.data(), size);
  Matrix hessian(size, size);
  for (int round = 0;; ++round, ++solution.facts.rounds) {
    // Dividing each atom by its weight leaves a plain LASSO.
    const Vector scales = point.array().abs().pow(1 - p) / p;
    const Eigen::ArrayXd gradient = point.array().sign() / scales.array() - gamma * plain.slopes(point).array();
    solution.facts.violation = (point.array() == 0).select(0, gradient.abs()).maxCoeff();
    if (solution.facts.violation <= kLeastGradient || round == kMostReweightings) break;
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j) hessian(i, j) = scales[i] * products(i, j) * scales[j];
    }
    const Vector scaled_correlations = scales.cwiseProduct(correlations);
    Vector scaled = (point.array() == 0).select(0, point.cwiseQuotient(scales));
    solve_by_feature_sign({block_of(hessian),
                           {scaled_correlations.data(), size},
                           1 / gamma,
                           kLeastGradient / 1000 / gamma,
                           workspace.small},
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
    Workspace workspace(lasso.atoms());
    const auto give = [&](Solution solution) {
      reweight(lasso, p, solution, workspace);
      feed.give(std::move(solution));
    };
    pursuit_solver(lasso)({feed.take, give, feed.in_flight, feed.halt});
  };
}

}  // namespace ensc
