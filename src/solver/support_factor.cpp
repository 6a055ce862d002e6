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
  signs_.assign(size, 0);
  slopes_.assign(padded, 0);
  std::copy_n(problem.correlations.data(), size, slopes_.begin());
  curvatures_.assign(padded, 0);
  double largest = 0;
  for (Index i = 0; i < size; ++i) largest = std::max(largest, curvatures_[i] = problem.diagonal(i));
  curvature_floor_ = 1e-6 * largest;
  limits_.assign(padded, problem.threshold + problem.tolerance);
  gains_.resize(padded);
}

/// Writes the rows of `atoms` after the members', and takes the members out of them.
void SupportFactor::eliminate(std::span<const Id> atoms) {
  const Index count = std::ssize(members_);
  for (Index i = 0; i < std::ssize(atoms); ++i) problem_->copy_row(atoms[i], rows_.row(count + i));
  weights_.resize(count * atoms.size());
  double* weight = weights_.data();
  for (Index i = 0; i < count; ++i) {
    for (const Id atom : atoms) *weight++ = rows_(i, atom);
  }
  kernels::multiply_add(-1, {weights_.data(), 1, std::ssize(atoms)}, rows_.part(0, 0, count, problem_->size()),
                        rows_.part(count, 0, std::ssize(atoms), problem_->size()));
}

/// `source` is the atom's row of H, less the members before `first`.
void SupportFactor::append(Id atom, double sign, const double* source, Index first) {
  const Index count = std::ssize(members_);
  const double pivot = std::sqrt(std::max(curvatures_[atom], kLeastPivot * problem_->diagonal(atom)));
  const double scale = 1 / pivot;
  reduced_.push_back((slopes_[atom] - sign * problem_->threshold) * scale);
  kernels::append_row(rows_.part(first, 0, count - first, rows_.columns),
                      {{source, static_cast<std::size_t>(problem_->size())}, atom, scale, reduced_.back()},
                      {slopes_.data(), curvatures_.data()});
  if (pivot * pivot < 1e-6 * problem_->diagonal(atom)) {  // rounding, or the least pivot, sets the two far apart
    rows_(count, atom) = pivot;
    slopes_[atom] = sign * problem_->threshold;
    curvatures_[atom] = 0;
  }
  members_.push_back(atom);
  signs_[atom] = sign;
  limits_[atom] = HUGE_VAL;
}

void SupportFactor::reserve(Index more) {
  if (const Index needed = std::ssize(members_) + more; needed > rows_.rows)
    rows_ = memory_.block(needed + needed / 4, rows_.columns);
}

void SupportFactor::add(Id atom, double sign) {
  reserve(1);
  if (!problem_->implicit) return append(atom, sign, problem_->hessian.row(atom), 0);
  problem_->copy_row(atom, rows_.row(std::ssize(members_)));
  append(atom, sign, rows_.row(std::ssize(members_)), 0);
}

bool SupportFactor::add(std::span<const Id> atoms, const Vector& signs) {
  reserve(std::ssize(atoms));
  constexpr Index band = 8;
  for (Index done = 0; done < std::ssize(atoms); done += band) {
    const auto batch = atoms.subspan(done, std::min(band, std::ssize(atoms) - done));
    const Index count = std::ssize(members_);
    // Once the factor outgrows L1, several rows share each reading of it.
    const bool together = problem_->implicit || (batch.size() > 1 && count * rows_.columns > 4000);
    if (together) eliminate(batch);
    for (const Id atom : batch) {
      if (curvatures_[atom] < kLeastPivot * problem_->diagonal(atom)) return false;
      append(atom, signs[atom] > 0 ? 1 : -1,
             together ? rows_.row(std::ssize(members_)) : problem_->hessian.row(atom), together ? count : 0);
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
