#include "solver/support_factor.hpp"

#include "kernels/factor.hpp"

namespace ensc {
namespace {

/// An atom that the members span gets this pivot, relative to its length. The optimum then lies far along the
/// dependence, so a line search towards it ends where a member reaches zero: a simplex exchange.
constexpr double kLeastPivot = 1e-14;

}  // namespace

void SupportFactor::reset(const SmallProblem& problem) {
  problem_ = &problem;
  const Index size = problem.size();
  // Whole vectors; the padding stays zero.
  const Index padded = round_up(size, 8);
  rows_ = memory_.block(problem.implicit ? 0 : size, padded);
  members_.clear();
  reduced_.clear();
  signs_.setZero(size);
  slopes_.setZero(padded);
  slopes_.head(size) = problem.correlations;
  curvatures_.setZero(padded);
  for (Index i = 0; i < size; ++i) curvatures_[i] = problem.diagonal(i);
  curvature_floor_ = 1e-6 * curvatures_.maxCoeff();
  limits_.setConstant(padded, problem.threshold + problem.tolerance);
  gains_.resize(padded);
}

/// Takes the members from `first` on out of the rows that wait, after the members', for `atoms`.
void SupportFactor::eliminate(Index first, std::span<const Id> atoms) {
  const Index count = std::ssize(members_) - first;
  if (count == 0) return;
  weights_.resize(count * atoms.size());
  double* weight = weights_.data();
  for (Index i = first; i < first + count; ++i) {
    for (const Id atom : atoms) *weight++ = rows_(i, atom);
  }
  kernels::multiply_add(-1, {weights_.data(), 1, std::ssize(atoms)}, rows_.part(first, 0, count, rows_.columns),
                        rows_.part(first + count, 0, std::ssize(atoms), rows_.columns));
}

void SupportFactor::finish_row(Id atom, double sign) {
  double* row = rows_.row(std::ssize(members_));
  row[atom] = std::max(row[atom], kLeastPivot * problem_->diagonal(atom));
  const double scale = 1 / std::sqrt(row[atom]);
  reduced_.push_back((slopes_[atom] - sign * problem_->threshold) * scale);
  kernels::apply_row({scale, reduced_.back(), 1}, row, slopes_.data(), curvatures_.data(), rows_.columns);
  members_.push_back(atom);
  signs_[atom] = sign;
  limits_[atom] = HUGE_VAL;
}

bool SupportFactor::add(std::span<const Id> atoms, const Vector& signs) {
  if (const Index needed = std::ssize(members_) + std::ssize(atoms); needed > rows_.rows)
    rows_ = memory_.block(needed + needed / 4, rows_.columns);
  constexpr Index band = 8;
  for (Index done = 0; done < std::ssize(atoms); done += band) {
    const auto batch = atoms.subspan(done, std::min(band, std::ssize(atoms) - done));
    const Index first = std::ssize(members_);
    for (Index i = 0; i < std::ssize(batch); ++i) {
      problem_->copy_row(batch[i], rows_.row(first + i));
      std::fill(rows_.row(first + i) + problem_->size(), rows_.row(first + i) + rows_.columns, 0.0);
    }
    eliminate(0, batch);
    for (const Id& atom : batch) {
      eliminate(first, {&atom, 1});
      if (atoms.size() > 1 && rows_(std::ssize(members_), atom) < kLeastPivot * problem_->diagonal(atom))
        return false;
      finish_row(atom, signs[atom] > 0 ? 1 : -1);
    }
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
  kernels::apply_row({1, -reduced_[last], -1}, rows_.row(last), slopes_.data(), curvatures_.data(), rows_.columns);
  reduced_.pop_back();
  signs_[atom] = 0;
  limits_[atom] = problem_->threshold + problem_->tolerance;
}

void SupportFactor::solve(const double* right, Vector& solution) const {
  solution.resize(problem_->size());
  kernels::back_substitute(rows_.part(0, 0, std::ssize(members_), problem_->size()), members_.data(), right,
                           solution.data());
}

void SupportFactor::drift(Vector& rates) const {
  std::vector<double> forward(members_.size());
  for (Index j = 0; j < std::ssize(members_); ++j) {
    double rest = signs_[members_[j]];
    for (Index i = 0; i < j; ++i) rest -= rows_(i, members_[j]) * forward[i];
    forward[j] = rest / rows_(j, members_[j]);
  }
  solve(forward.data(), rates);
}

Index SupportFactor::steepest_outsider() {
  return kernels::steepest_entry(slopes_.data(), limits_.data(), curvatures_.data(), curvature_floor_,
                                 gains_.data(), rows_.columns);
}

bool SupportFactor::spans(Index atom) const { return curvatures_[atom] < 1e-10 * problem_->diagonal(atom); }

}  // namespace ensc
