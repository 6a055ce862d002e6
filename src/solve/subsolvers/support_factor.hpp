#pragma once

#include "solve/subsolvers/small_problem.hpp"

namespace ensc {

/// The Cholesky factor of H on a changing support, extended across all the atoms of a small problem.
/// The extension gives every atom's slope and curvature at the support's optimum, at O(n) per change.
class SupportFactor {
 public:
  /// Starts with an empty support. The problem must outlive its use.
  void reset(const SmallProblem& problem);

  /// Adds atoms whose coefficients will have the signs of `signs[atom]`.
  /// Returns false, and needs a reset(), if the members come to span one of them.
  bool add(std::span<const Id> atoms, const Vector& signs);
  /// Adds one atom, even if the members span it.
  void add(Id atom, double sign);
  /// Removes the member at `place`.
  void remove(Index place);

  /// The minimiser with the members' signs taken as given, by atom. Valid until the next call.
  [[nodiscard]] std::span<const double> optimum() { return solve(reduced_.data()); }
  /// How fast that minimiser grows as the threshold falls.
  void drift(Vector& rates);

  /// The outsider that would lower the objective most, or -1 if none violates its condition.
  Index steepest_outsider();
  /// Whether the members span the atom.
  [[nodiscard]] bool spans(Index atom) const { return curvatures_[atom] < kSpanned * diagonal(atom); }

  /// 0 for an outsider.
  [[nodiscard]] double sign(Id atom) const { return signs_[atom]; }
  [[nodiscard]] const std::vector<Id>& members() const { return members_; }
  /// q - H c at the optimum, for outsiders.
  [[nodiscard]] const std::vector<double>& slopes() const { return slopes_; }

 private:
  /// An atom with less than this share of its squared length outside the members' span counts as in it.
  static constexpr double kSpanned = 1e-10;

  [[nodiscard]] double diagonal(Index atom) const { return problem_->hessian(atom, atom); }
  std::span<const double> solve(const double* right);

  const SmallProblem* problem_ = nullptr;
  Scratch<double> memory_;
  kernels::Block<double> rows_;  // U'^-1 H[members, all]
  std::vector<Id> members_;
  std::vector<double> reduced_;  // U'^-1 (q - threshold * signs)
  std::vector<double> signs_;
  std::vector<double> slopes_;
  std::vector<double> curvatures_;
  std::vector<double> limits_;
  std::vector<double> gains_;
  std::vector<double> solution_;
  double curvature_floor_ = 0;
};

/// The memory that subsolvers borrow. It holds nothing from one call to the next.
struct SmallMemory {
  SupportFactor factor;
  std::vector<Id> support;
  Scratch<double> cholesky;
};

}  // namespace ensc
