#pragma once

#include "solver/dual_set.hpp"
#include "solver/small_problem.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// The elastic net for one target, restricted to chosen atoms.
class ActiveSet {
 public:
  /// Works on `solution`, whose gamma is set, and keeps `residual` = target - A c.
  ActiveSet(const Problem& problem, const Target& target, Solution& solution, Vector& residual);

  enum class Care {
    rough,    ///< 16-bit products will do
    adapted,  ///< the result need not be settled if the support is still growing fast
    settled
  };
  struct Outcome {
    Index accepted = 0;    ///< how many atoms joined the support
    bool settled = false;  ///< the result meets the tolerance, and is a function of the support and its signs alone
  };
  /// Minimises over the support and `entering`, to within `tolerance` on the atoms' products with the residual.
  /// Atoms of the last call may stay too, since their products are at hand: so no other ActiveSet may solve on this
  /// thread in between.
  Outcome solve(std::span<const Id> entering, Care care, double tolerance);

  /// With lambda = 1, dependent atoms on the region's edge allow many solutions. This picks one that depends only
  /// on that set of atoms, by solving on it from nothing with ties going to the lowest index.
  void break_ties(std::vector<Id> edge, double tolerance);

  /// The objective, divided by gamma.
  [[nodiscard]] double objective() const;
  /// The worst optimality condition on the support.
  [[nodiscard]] double support_violation() const;

 private:
  Vector gather(std::span<const Id> entering, bool rough);
  bool solve_primal(Vector& coefficients, bool rough, double tolerance, Subsolver subsolver);
  void keep_support(const Vector& coefficients, double least);
  [[nodiscard]] SmallProblem small_problem(double tolerance) const {
    return {hessian_, {correlations_, hessian_.rows}, threshold_, tolerance};
  }
  void refit();
  void update_residual();

  const Problem& problem_;
  const Target& target_;
  Solution& solution_;
  Vector& residual_;
  double threshold_;
  double ridge_;
  DualSet dual_;
  std::vector<Id> atoms_;
  // The last primal problem: its atoms are the first of `atoms_`. Then where the support lies in it.
  bool rough_ = false;
  kernels::Block<double> hessian_;
  const double* correlations_ = nullptr;
  std::vector<Id> places_;
};

}  // namespace ensc
