#include "solver/active_set.hpp"

#include "solver/dual_newton.hpp"

namespace ensc {
namespace {

Eigen::Map<const Vector> as_vector(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

ActiveSet::ActiveSet(const Problem& problem, const Vector& target, Solution& solution, Vector& residual)
    : problem_(problem),
      target_(target),
      solution_(solution),
      residual_(residual),
      threshold_(problem.model.lambda / solution.facts.gamma),
      ridge_((1 - problem.model.lambda) / solution.facts.gamma) {}

/// Whether a support is better handled in the dimension of the data. The dual form needs a ridge above rounding.
bool ActiveSet::is_overcomplete(Index support) const {
  const double longest = problem_.atoms().longest;
  return support > std::max<Index>(3 * target_.size() / 2, 32) &&
         ridge_ > 1e-12 * static_cast<double>(support) * longest * longest;
}

void ActiveSet::solve_primal(const std::vector<Id>& atoms, Vector& coefficients, bool rough, double tolerance,
                             Subsolver subsolver) {
  const Index size = std::ssize(atoms);
  const auto products = problem_.gram.products(atoms, target_, rough);
  hessian_ = products.part(0, 0, size, size);
  correlations_ = products.row(size);
  for (Index i = 0; i < size; ++i) hessian_(i, i) += ridge_;
  solve_small(subsolver, small_problem(tolerance / 4), coefficients);
}

void ActiveSet::keep_support(const std::vector<Id>& atoms, const Vector& coefficients, double least) {
  places_.clear();
  for (Id i = 0; i < coefficients.size(); ++i) {
    if (std::abs(coefficients[i]) > least) places_.push_back(i);
  }
  std::ranges::sort(places_, {}, [&](Id i) { return atoms[i]; });
  solution_.atoms.clear();
  solution_.values.clear();
  for (const Id i : places_) {
    solution_.atoms.push_back(atoms[i]);
    solution_.values.push_back(coefficients[i]);
  }
}

/// Solves afresh for the support and its signs, in index order, which erases the path that led there.
void ActiveSet::refit() {
  const Index size = std::ssize(solution_.atoms);
  const Vector signs = as_vector(solution_.values).cwiseSign();
  Vector values(size);
  if (is_overcomplete(size)) {
    values = solve_signed_dual({rows_of(problem_.atoms(), solution_.atoms), target_, threshold_, ridge_}, signs);
  } else {
    if (!solve_signed(small_problem(0), places_, signs, 0, values)) return;
  }
  if (values.size() == size && values.cwiseSign() == signs) solution_.values.assign(values.begin(), values.end());
}

void ActiveSet::update_residual() {
  residual_ = target_;
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), residual_.data());
}

void ActiveSet::solve(std::span<const Id> entering, bool rough, double tolerance) {
  std::vector<Id> atoms = solution_.atoms;
  atoms.insert(atoms.end(), entering.begin(), entering.end());
  if (atoms.empty()) return update_residual();
  Vector coefficients = Vector::Zero(std::ssize(atoms));
  coefficients.head(std::ssize(solution_.values)) = as_vector(solution_.values);
  const double longest = problem_.atoms().longest;
  const double least = tolerance / (16 * (longest * longest + ridge_));  // dropping it breaks no condition
  const Subsolver subsolver = problem_.model.solver.subsolver;
  if (is_overcomplete(std::ssize(solution_.atoms))) {
    coefficients = solve_by_dual_newton({rows_of(problem_.atoms(), atoms), target_, threshold_, ridge_}, residual_);
    keep_support(atoms, coefficients, least);
    if (!solution_.atoms.empty() && !is_overcomplete(std::ssize(solution_.atoms)))
      return solve({}, rough, tolerance);
  } else {
    solve_primal(atoms, coefficients, rough, tolerance, subsolver);
    keep_support(atoms, coefficients, least);
  }
  if (!rough && !solution_.atoms.empty()) refit();
  update_residual();
}

void ActiveSet::break_ties(std::vector<Id> edge, double tolerance) {
  edge.insert(edge.end(), solution_.atoms.begin(), solution_.atoms.end());
  std::ranges::sort(edge);
  Vector coefficients = Vector::Zero(std::ssize(edge));
  solve_primal(edge, coefficients, false, tolerance, Subsolver::feature_sign);
  keep_support(edge, coefficients, tolerance / (16 * std::pow(problem_.atoms().longest, 2)));
  refit();
  update_residual();
}

double ActiveSet::objective() const {
  const auto values = as_vector(solution_.values);
  return threshold_ * values.lpNorm<1>() + (ridge_ * values.squaredNorm() + residual_.squaredNorm()) / 2;
}

double ActiveSet::support_violation() const {
  const auto values = as_vector(solution_.values);
  Vector scores(values.size());
  problem_.atoms().dot(solution_.atoms, residual_.data(), scores.data());
  return solution_.facts.gamma *
         (scores - ridge_ * values - threshold_ * values.cwiseSign()).lpNorm<Eigen::Infinity>();
}

}  // namespace ensc
