#include "solve/subsolvers/support_factor.hpp"

#include "kernels/factor.hpp"

namespace ensc {
namespace {

/// An atom that the members span gets this pivot, relative to its length. The optimum then lies far along the
/// dependence, so a line search towards it ends where a member reaches zero: a simplex exchange.
constexpr double kLeastPivot = 1e-14;
/// Under this share of its squared length, an atom's curvature is mostly rounding.
constexpr double kUnsureCurvature = 1e-6;

}  // namespace

void SupportFactor::reset(const SmallProblem& problem) {
  problem_ = &problem;
  const Index size = problem.size();
  // Whole vectors; the padding stays zero.
  const Index padded = round_up(size, 8);
  rows_ = memory_.block(size, padded);
  members_.clear();
  reduced_.clear();
  signs_.assign(size, 0);
  slopes_.assign(padded, 0);
  std::copy_n(problem.correlations.data(), size, slopes_.begin());
  curvatures_.assign(padded, 0);
  double largest = 0;
  for (Index i = 0; i < size; ++i) largest = std::max(largest, curvatures_[i] = diagonal(i));
  curvature_floor_ = kUnsureCurvature * largest;
  limits_.assign(padded, problem.threshold + problem.tolerance);
  gains_.resize(padded);
}

void SupportFactor::add(Id atom, double sign) {
  const Index count = std::ssize(members_);
  const double pivot = std::sqrt(std::max(curvatures_[atom], kLeastPivot * diagonal(atom)));
  const double scale = 1 / pivot;
  reduced_.push_back((slopes_[atom] - sign * problem_->threshold) * scale);
  kernels::append_row(
      rows_.part(0, 0, count, rows_.columns),
      {{problem_->hessian.row(atom), static_cast<std::size_t>(problem_->size())}, atom, scale, reduced_.back()},
      {slopes_.data(), curvatures_.data()});
  if (pivot * pivot < kUnsureCurvature * diagonal(atom)) {  // rounding, or the least pivot, sets the two far apart
    rows_(count, atom) = pivot;
    slopes_[atom] = sign * problem_->threshold;
    curvatures_[atom] = 0;
  }
  members_.push_back(atom);
  signs_[atom] = sign;
  limits_[atom] = HUGE_VAL;
}

bool SupportFactor::add(std::span<const Id> atoms, const Vector& signs) {
  for (const Id atom : atoms) {
    if (curvatures_[atom] < kLeastPivot * diagonal(atom)) return false;
    add(atom, signs[atom] > 0 ? 1 : -1);
  }
  return true;
}

void SupportFactor::remove(Index place) {
  const Id atom = members_[place];
  members_.erase(members_.begin() + place);
  const Index last = std::ssize(members_);
  for (Index i = place; i < last; ++i) {
    const double upper = rows_(i, members_[i]);
    const double lower = rows_(i + 1, members_[i]);
    const double scale = 1 / std::sqrt(upper * upper + lower * lower);
    const double cosine = upper * scale;
    const double sine = lower * scale;
    kernels::rotate_rows(cosine, sine, rows_.row(i), rows_.row(i + 1), rows_.columns);
    const double old = reduced_[i];
    reduced_[i] = cosine * old + sine * reduced_[i + 1];
    reduced_[i + 1] = cosine * reduced_[i + 1] - sine * old;
  }
  kernels::restore_row({rows_.row(last), static_cast<std::size_t>(rows_.columns)}, reduced_[last],
                       {slopes_.data(), curvatures_.data()});
  reduced_.pop_back();
  signs_[atom] = 0;
  limits_[atom] = problem_->threshold + problem_->tolerance;
}

std::span<const double> SupportFactor::solve(const double* right) {
  solution_.resize(rows_.columns);
  kernels::back_substitute(rows_.part(0, 0, std::ssize(members_), rows_.columns), members_.data(), right,
                           solution_.data());
  return std::span(solution_).first(problem_->size());
}

void SupportFactor::drift(Vector& rates) {
  std::vector<double> forward(members_.size());
  for (Index j = 0; j < std::ssize(members_); ++j) {
    double rest = signs_[members_[j]];
    for (Index i = 0; i < j; ++i) rest -= rows_(i, members_[j]) * forward[i];
    forward[j] = rest / rows_(j, members_[j]);
  }
  rates = Eigen::Map<const Vector>(solve(forward.data()).data(), problem_->size());
}

Index SupportFactor::steepest_outsider() {
  return kernels::steepest_entry(slopes_.data(), limits_.data(), curvatures_.data(), curvature_floor_,
                                 gains_.data(), rows_.columns);
}

}  // namespace ensc
