#pragma once

#include "solve/orgen/dual_set.hpp"
#include "solve/orgen/solution.hpp"
#include "solve/orgen/workspace.hpp"

namespace ensc {

/// One solve on the support and some more atoms.
struct Round {
  static constexpr Index kAlways = std::numeric_limits<Index>::max();

  std::span<const Id> entering;  ///< outside the support, each once
  Precision precision = Precision::full;
  /// At full precision, the result is made exact if at most so many atoms join the support. That costs one more
  /// factorisation, and only an exact result can be final.
  Index exact_if_joined = kAlways;
};

/// The elastic net for one target, restricted to chosen atoms.
class ActiveSet {
 public:
  /// Works on `solution`, whose gamma is set, and keeps `residual` = target - A c. It has the workspace while it
  /// lives.
  ActiveSet(const Problem& problem, const Target& target, Solution& solution, Vector& residual,
            Workspace& workspace);

  struct Outcome {
    Index joined = 0;
    bool exact = false;  ///< the result meets the tolerance, and is a function of the support and its signs alone
  };
  /// Minimises over the support and the entering atoms, to within `tolerance` on their products with the residual.
  /// Atoms of earlier rounds may take part too, since their products are at hand.
  Outcome solve(const Round& round, double tolerance);

  /// With lambda = 1, dependent atoms on the region's edge allow many solutions. This picks one that depends only
  /// on that set of atoms, by solving on it from nothing with ties going to the lowest index.
  void break_ties(std::vector<Id> edge, double tolerance);

  /// The objective, divided by gamma.
  [[nodiscard]] double objective() const;
  /// The worst optimality condition on the support.
  [[nodiscard]] double support_violation() const;

 private:
  [[nodiscard]] Index support() const { return std::ssize(solution_.atoms); }
  [[nodiscard]] bool keeps_last_atoms(Precision precision) const;
  Vector gather(const Round& round);
  bool solve_primal(Vector& coefficients, Precision precision, double tolerance, Subsolver subsolver);
  void keep_support(const Vector& coefficients, double tolerance);
  [[nodiscard]] SmallProblem small_problem(double tolerance) const {
    return {workspace_.gram.hessian(), workspace_.gram.correlations(), threshold_, tolerance, workspace_.small};
  }
  void refit();
  void update_residual();

  const Problem& problem_;
  const Target& target_;
  Solution& solution_;
  Vector& residual_;
  Workspace& workspace_;
  double threshold_;
  double ridge_;
  DualSet dual_;
  std::vector<Id> atoms_;
  bool has_gram_ = false;   // the last round was primal, so the workspace holds the products of `atoms_`
  std::vector<Id> places_;  // where the support lies in `atoms_`
};

}  // namespace ensc
