#include "solver/active_set.hpp"

#include <numeric>

#include "core/ranks.hpp"

namespace ensc {
namespace {

/// Block pivoting pays for supports larger than this.
constexpr Index kLeastPivoted = 80;
/// How closely a round that may not be settled is solved, relative to the threshold.
constexpr double kLooseTolerance = 1e-4;

Eigen::Map<const Vector> as_vector(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

ActiveSet::ActiveSet(const Problem& problem, const Target& target, Solution& solution, Vector& residual)
    : problem_(problem),
      target_(target),
      solution_(solution),
      residual_(residual),
      threshold_(problem.model.lambda / solution.facts.gamma),
      ridge_((1 - problem.model.lambda) / solution.facts.gamma),
      dual_(problem, target.vector, threshold_, ridge_) {}

/// Sets `atoms_`, and returns their coefficients so far.
Vector ActiveSet::gather(std::span<const Id> entering, bool rough) {
  const Index support = std::ssize(solution_.atoms);
  if (hessian_.rows == 0 || rough != rough_ || problem_.model.solver.active_limit > 0 || dual_.suits(support) ||
      target_.vector.size() < 32 || hessian_.rows > 2 * support + 16) {
    hessian_ = {};
    atoms_.reserve(support + entering.size());
    atoms_.assign(solution_.atoms.begin(), solution_.atoms.end());
    places_.reserve(atoms_.capacity());
    places_.resize(support);
    std::iota(places_.begin(), places_.end(), 0);
  }
  const Index kept = hessian_.rows;
  for (const Id atom : entering) {
    if (std::count(atoms_.begin(), atoms_.begin() + kept, atom) == 0) atoms_.push_back(atom);
  }
  if (kept == 0 && support > kLeastPivoted) {  // in index order, block pivoting ends with the refit
    std::ranges::sort(atoms_);
    for (Index i = 0; i < support; ++i)
      places_[i] = static_cast<Id>(std::ranges::lower_bound(atoms_, solution_.atoms[i]) - atoms_.begin());
  }
  Vector coefficients = Vector::Zero(std::ssize(atoms_));
  for (Index i = 0; i < support; ++i) coefficients[places_[i]] = solution_.values[i];
  return coefficients;
}

/// Returns whether the result is that of refit() already.
bool ActiveSet::solve_primal(Vector& coefficients, bool rough, double tolerance, Subsolver subsolver) {
  const Index size = std::ssize(atoms_);
  const auto products = problem_.gram.products(atoms_, target_, rough, hessian_.rows);
  rough_ = rough;
  hessian_ = products.part(0, 0, size, size);
  correlations_ = products.row(size);
  for (Index i = 0; i < size; ++i) hessian_(i, i) += ridge_;
  const SmallProblem small = small_problem(tolerance / 4);
  // On a nearly singular problem it would cycle.
  const bool regular = size <= target_.vector.size() || ridge_ > 1e-3 * std::pow(problem_.atoms().longest, 2);
  const bool pivots =
      subsolver == Subsolver::feature_sign && regular && (coefficients.array() != 0).count() > kLeastPivoted;
  if (pivots && try_block_pivoting(small, coefficients)) return std::ranges::is_sorted(atoms_);
  solve_small(subsolver, small, coefficients);
  return false;
}

void ActiveSet::keep_support(const Vector& coefficients, double least) {
  places_.resize(coefficients.size());
  Index count = 0;
  for (Id i = 0; i < coefficients.size(); ++i) {
    places_[count] = i;
    count += std::abs(coefficients[i]) > least ? 1 : 0;
  }
  places_.resize(count);
  sort_by(places_, [&](Id i) { return atoms_[i]; });
  solution_.atoms.resize(count);
  solution_.values.resize(count);
  for (Index i = 0; i < count; ++i) {
    solution_.atoms[i] = atoms_[places_[i]];
    solution_.values[i] = coefficients[places_[i]];
  }
}

/// Solves afresh for the support and its signs, in index order, which erases the path that led there.
void ActiveSet::refit() {
  const Index size = std::ssize(solution_.atoms);
  const Vector signs = as_vector(solution_.values).cwiseSign();
  Vector values(size);
  if (dual_.suits(size)) {
    values = dual_.solve_signed(solution_.atoms, signs);
  } else {
    if (!solve_signed(small_problem(0), places_, signs, 0, values)) return;
  }
  if (values.size() == size && values.cwiseSign() == signs) solution_.values.assign(values.begin(), values.end());
}

void ActiveSet::update_residual() {
  residual_ = target_.vector;
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), residual_.data());
}

ActiveSet::Outcome ActiveSet::solve(std::span<const Id> entering, Care care, double tolerance) {
  Vector coefficients = gather(entering, care == Care::rough);
  thread_local std::vector<char> was_out;
  was_out.resize(atoms_.size());
  std::ranges::transform(coefficients, was_out.begin(), [](double value) { return value == 0; });
  const double longest = problem_.atoms().longest;
  const double least = tolerance / (16 * (longest * longest + ridge_));  // dropping it breaks no condition
  const auto support = [&] { return std::ssize(solution_.atoms); };
  const bool dual = dual_.suits(support());
  bool refitted = false;
  if (dual) {
    coefficients = dual_.solve(atoms_, support(), residual_, std::max(kLooseTolerance * threshold_, tolerance));
  } else if (!atoms_.empty()) {
    refitted = solve_primal(coefficients, care == Care::rough, tolerance, problem_.model.solver.subsolver);
  }
  keep_support(coefficients, least);
  Index accepted = 0;
  for (const Id place : places_) accepted += was_out[place];
  refitted = refitted && !dual_.suits(support()) && support() == (coefficients.array() != 0).count();
  const bool settles =
      care != Care::rough && (care == Care::settled || refitted || support() <= 16 || 8 * accepted <= support());
  if (settles && dual) {
    if (problem_.gram.heads().exist()) {
      update_residual();
      keep_support(dual_.solve(atoms_, support(), residual_, tolerance), least);
    }
    if (!dual_.suits(support())) return {accepted, solve({}, Care::settled, tolerance).settled};
  }
  if (settles && !refitted && support() > 0) refit();
  update_residual();
  return {accepted, settles};
}

void ActiveSet::break_ties(std::vector<Id> edge, double tolerance) {
  hessian_ = {};
  atoms_ = std::move(edge);
  atoms_.insert(atoms_.end(), solution_.atoms.begin(), solution_.atoms.end());
  std::ranges::sort(atoms_);
  Vector coefficients = Vector::Zero(std::ssize(atoms_));
  solve_primal(coefficients, false, tolerance, Subsolver::feature_sign);
  keep_support(coefficients, tolerance / (16 * std::pow(problem_.atoms().longest, 2)));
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
