#include "solve/orgen/omp.hpp"

#include <map>

namespace ensc {
namespace {

/// A share of an atom's length: with less outside the chosen atoms' span, it adds nothing.
constexpr double kLeastHeightShare = 1e-9;
/// A share of the target's length: a shorter residual ends the pursuit.
constexpr double kLeastResidualShare = 1e-6;
constexpr SearchPlan kBestAtom{Query::Aim::best, 0, tuning::kGreedyList};

}  // namespace

void MatchingPursuit::begin(Workspace& /*workspace*/) {
  solution_.atoms.clear();
  basis_.clear();
  weights_.clear();
  ask(kBestAtom);
}

/// False if the chosen atoms already span it.
bool MatchingPursuit::add(Id atom) {
  Vector rest = rows_of(problem_.atoms(), {&atom, 1}).transpose();
  const double length = rest.norm();
  Vector weights = Vector::Zero(std::ssize(basis_) + 1);
  for (int pass = 0; pass < 2; ++pass) {
    for (Index i = 0; i < std::ssize(basis_); ++i) {
      const double along = basis_[i].dot(rest);
      rest -= along * basis_[i];
      weights[i] += along;
    }
  }
  const double height = weights[std::ssize(basis_)] = rest.norm();
  if (height <= kLeastHeightShare * length) return false;
  basis_.emplace_back(rest / height);
  weights_.push_back(std::move(weights));
  solution_.atoms.push_back(atom);
  residual_ -= basis_.back().dot(residual_) * basis_.back();
  return true;
}

void MatchingPursuit::finish() {
  const Index count = std::ssize(basis_);
  Vector values(count);
  for (Index i = 0; i < count; ++i) values[i] = basis_[i].dot(target_.vector);
  for (Index i = count - 1; i >= 0; --i) {
    values[i] /= weights_[i][i];
    values.head(i) -= values[i] * weights_[i].head(i);
  }
  std::map<Id, double> by_atom;
  for (Index i = 0; i < count; ++i) by_atom[solution_.atoms[i]] = values[i];
  std::ranges::sort(solution_.atoms);
  solution_.values.clear();
  for (const auto& [atom, value] : by_atom) solution_.values.push_back(value);
  Vector residual = target_.vector;
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), residual.data());
  problem_.atoms().dot(solution_.atoms, residual.data(), values.data());
  solution_.facts.residual = residual.norm();
  solution_.facts.violation = count == 0 ? 0 : values.cwiseAbs().maxCoeff();
  solution_.facts.rounds = static_cast<int>(count);
}

bool MatchingPursuit::advance(Workspace& workspace) {
  Shortlist shortlist(problem_, inquiry_.hits, residual_, workspace.shortlist);
  const auto best = certain_best(shortlist);
  if (!best) return true;
  if (basis_.empty()) solution_.facts.nearest = best->score;
  if (!is_orthogonal(best->score) && add(best->atom) && std::ssize(basis_) < problem_.model.nonzeros &&
      residual_.norm() > kLeastResidualShare * target_.length) {
    ask(kBestAtom);
    return true;
  }
  finish();
  return false;
}

}  // namespace ensc
