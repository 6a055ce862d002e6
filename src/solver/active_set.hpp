#pragma once

#include "solver/problem.hpp"
#include "solver/small_problem.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// The elastic net for one target, restricted to chosen atoms.
class ActiveSet {
 public:
  /// Works on `solution`, whose gamma is set, and keeps `residual` = target - A c.
  ActiveSet(const Problem& problem, const Vector& target, Solution& solution, Vector& residual);

  /// Minimises over the support and `entering`, to within `tolerance` on the atoms' products with the residual.
  /// Unless rough, the result is then a function of the support and its signs alone.
  void solve(std::span<const Id> entering, bool rough, double tolerance);

  /// With lambda = 1, dependent atoms on the region's edge allow many solutions. This picks one that depends only
  /// on that set of atoms, by solving on it from nothing with ties going to the lowest index.
  void break_ties(std::vector<Id> edge, double tolerance);

  /// The objective, divided by gamma.
  [[nodiscard]] double objective() const;
  /// The worst optimality condition on the support.
  [[nodiscard]] double support_violation() const;

 private:
  [[nodiscard]] bool is_overcomplete(Index support) const;
  void solve_primal(const std::vector<Id>& atoms, Vector& coefficients, bool rough, double tolerance,
                    Subsolver subsolver);
  void keep_support(const std::vector<Id>& atoms, const Vector& coefficients, double least);
  [[nodiscard]] SmallProblem small_problem(double tolerance) const {
    return {hessian_, {correlations_, hessian_.rows}, threshold_, tolerance};
  }
  void refit();
  void update_residual();

  const Problem& problem_;
  const Vector& target_;
  Solution& solution_;
  Vector& residual_;
  double threshold_;
  double ridge_;
  // The last primal problem, and where the support lies in it.
  kernels::Block<double> hessian_;
  const double* correlations_ = nullptr;
  std::vector<Id> places_;
};

}  // namespace ensc
