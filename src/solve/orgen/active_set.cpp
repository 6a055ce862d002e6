#include "solve/orgen/active_set.hpp"

#include <numeric>

#include "base/small_sort.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {
namespace {

Eigen::Map<const Vector> as_vector(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

ActiveSet::ActiveSet(const Problem& problem, const Target& target, Solution& solution, Vector& residual,
                     Workspace& workspace)
    : problem_(problem),
      target_(target),
      solution_(solution),
      residual_(residual),
      workspace_(workspace),
      threshold_(problem.model.l1_ratio() / solution.facts.gamma),
      ridge_((1 - problem.model.l1_ratio()) / solution.facts.gamma),
      dual_(problem, target.vector, threshold_, ridge_) {
  workspace.gram.start({problem.atoms(), problem.coarse_atoms(), problem.table, target, ridge_});
}

bool ActiveSet::keeps_last_atoms(Precision precision) const {
  return has_gram_ && workspace_.gram.has(precision) && problem_.model.solver.active_limit == 0 &&
         !dual_.suits(support()) && target_.vector.size() >= tuning::kLeastCoarseDimension &&
         std::ssize(atoms_) <= 2 * support() + tuning::kSpareKeptAtoms;
}

/// Sets `atoms_`, and returns their coefficients so far.
Vector ActiveSet::gather(const Round& round) {
  const Index kept = keeps_last_atoms(round.precision) ? std::ssize(atoms_) : 0;
  if (kept == 0) {
    atoms_.reserve(support() + round.entering.size());
    atoms_.assign(solution_.atoms.begin(), solution_.atoms.end());
    places_.reserve(atoms_.capacity());
    places_.resize(support());
    std::iota(places_.begin(), places_.end(), 0);
  }
  for (const Id atom : round.entering) {
    if (std::count(atoms_.begin(), atoms_.begin() + kept, atom) == 0) atoms_.push_back(atom);
  }
  if (kept == 0 && support() > tuning::kLeastPivotedAtoms) {  // in index order, block pivoting ends with the refit
    std::ranges::sort(atoms_);
    for (Index i = 0; i < support(); ++i)
      places_[i] = static_cast<Id>(std::ranges::lower_bound(atoms_, solution_.atoms[i]) - atoms_.begin());
  }
  Vector coefficients = Vector::Zero(std::ssize(atoms_));
  for (Index i = 0; i < support(); ++i) coefficients[places_[i]] = solution_.values[i];
  has_gram_ = false;
  return coefficients;
}

/// Returns whether the result is that of refit() already.
bool ActiveSet::solve_primal(Vector& coefficients, Precision precision, double tolerance, Subsolver subsolver) {
  workspace_.gram.compute(atoms_, precision);
  has_gram_ = true;
  const SmallProblem small = small_problem(slack::kSubsolverShare * tolerance);
  const bool regular = small.size() <= target_.vector.size() ||
                       ridge_ > tuning::kLeastPivotedRidge * std::pow(problem_.atoms().longest, 2);
  const bool pivots = subsolver == Subsolver::feature_sign && regular &&
                      (coefficients.array() != 0).count() > tuning::kLeastPivotedAtoms;
  if (pivots && try_block_pivoting(small, coefficients)) return std::ranges::is_sorted(atoms_);
  solve_small(subsolver, small, coefficients);
  return false;
}

void ActiveSet::keep_support(const Vector& coefficients, double tolerance) {
  const double longest = problem_.atoms().longest;
  const double least = slack::kDroppedShare * tolerance / (longest * longest + ridge_);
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

ActiveSet::Outcome ActiveSet::solve(const Round& round, double tolerance) {
  Vector coefficients = gather(round);
  std::vector<char>& was_out = workspace_.was_out;
  was_out.resize(atoms_.size());
  std::ranges::transform(coefficients, was_out.begin(), [](double value) { return value == 0; });
  const bool dual = dual_.suits(support());
  bool loose = false;
  bool refitted = false;
  if (dual) {
    DualSet::Answer answer = dual_.solve(atoms_, support(), residual_, tolerance, true);
    coefficients = std::move(answer.coefficients);
    loose = answer.is_loose;
  } else if (!atoms_.empty()) {
    refitted = solve_primal(coefficients, round.precision, tolerance, problem_.model.solver.subsolver);
  }
  keep_support(coefficients, tolerance);
  Index joined = 0;
  for (const Id place : places_) joined += was_out[place];
  refitted = refitted && !dual_.suits(support()) && support() == (coefficients.array() != 0).count();
  const bool exact = round.precision == Precision::full && (refitted || joined <= round.exact_if_joined);
  if (exact && loose) {
    update_residual();
    keep_support(dual_.solve(atoms_, support(), residual_, tolerance, false).coefficients, tolerance);
  }
  if (exact && dual && !dual_.suits(support())) return {joined, solve({}, tolerance).exact};  // it needs products
  if (exact && !refitted && support() > 0) refit();
  update_residual();
  return {joined, exact};
}

void ActiveSet::break_ties(std::vector<Id> edge, double tolerance) {
  atoms_ = std::move(edge);
  atoms_.insert(atoms_.end(), solution_.atoms.begin(), solution_.atoms.end());
  std::ranges::sort(atoms_);
  Vector coefficients = Vector::Zero(std::ssize(atoms_));
  solve_primal(coefficients, Precision::full, tolerance, Subsolver::feature_sign);
  keep_support(coefficients, tolerance);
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
