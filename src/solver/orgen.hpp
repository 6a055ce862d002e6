#pragma once

#include "solver/active_set.hpp"
#include "solver/pursuit.hpp"

namespace ensc {

/// The oracle-guided active set method (You, Li, Robinson and Vidal, 2016), for 0 < lambda <= 1.
///
/// The first search finds the nearest atoms, which give gamma and the first active set. Each later search lists
/// candidates for a few rounds. While many atoms keep entering, rounds are rough (16-bit products) and searches
/// only estimate. A solution is final only when, after a settled round, a certain search proves that the oracle
/// region holds no other atom.
class Orgen final : public Pursuit {
 public:
  using Pursuit::Pursuit;
  bool advance() override;

 private:
  using Care = ActiveSet::Care;

  void begin() override;
  bool take_nearest();
  void take_estimates();
  void take_all_atoms();
  bool take_certain_hits();

  void set_gamma();
  /// Returns a bound on how far it moved any score.
  double solve_round(ActiveSet& active, std::span<const Id> entering, Care care);
  void ask(Query::Aim aim);
  [[nodiscard]] ActiveSet active_set() { return {problem_, target_, solution_, query_.vector}; }
  void finish(const Candidates& outsiders);

  [[nodiscard]] Index support() const { return std::ssize(solution_.atoms); }
  [[nodiscard]] bool searches_are_cheap() const { return problem_.screen.ids().size() < 8192; }
  /// Whether a round costs more than a search, so that each should have a fresh and certain list.
  [[nodiscard]] bool rounds_are_dear() const;
  [[nodiscard]] Index first_size() const;
  [[nodiscard]] Index room() const;
  /// The oracle region holds the atoms whose product with the residual passes this.
  [[nodiscard]] double threshold() const { return problem_.model.lambda / solution_.facts.gamma; }
  /// Takes in the region's edge too, for ties.
  [[nodiscard]] double edge() const { return threshold() * (1 - 1e-8); }
  [[nodiscard]] double tolerance() const;
  /// The score that an outsider needs to enter.
  [[nodiscard]] double entry_level() const;
  /// No atom's score differs by more than this from its product with that residual.
  [[nodiscard]] double shift_from(const Vector& residual) const;
  [[nodiscard]] double highest_score() const { return query_.vector.norm() * problem_.atoms().longest; }
  /// Whether the last round took in so many atoms that a new search is better than the last one's list.
  [[nodiscard]] bool is_far_off() const { return 2 * state_.accepted > first_size(); }

  struct State {
    bool has_gamma = false;
    bool rough = true;     // so far; after one exact round, all are exact
    bool settled = false;  // the last round was
    bool crowded = false;  // nearly all of the last round's new atoms stayed
    bool took_all = false;
    Index accepted = 0;  // how many of its new atoms stayed
    Index widening = 1;
    double objective = HUGE_VAL;
    double looseness = 1;  // doubles when rounding stops the objective from falling, so that every solve ends
  };
  State state_;
  Vector searched_;  // the residual at the last search
};

}  // namespace ensc
