#pragma once

#include "solver/pursuit.hpp"

namespace ensc {

/// The oracle-guided active set method (You, Li, Robinson and Vidal, 2016), for 0 < lambda <= 1.
///
/// The first search finds the nearest atoms, which give gamma and the first active set. While many atoms keep
/// entering, rounds are rough (16-bit products) and searches uncertain. A solution is final only when, after a
/// float64 round, a certain search proves that the oracle region holds no other atom.
class Orgen final : public Pursuit {
 public:
  using Pursuit::Pursuit;
  bool advance() override;

 private:
  void begin() override;
  bool take_nearest();
  void take_estimates();
  void take_all_atoms();
  bool take_certain_hits();

  void set_gamma();
  void solve_round(std::span<const Id> entering, bool may_be_rough);
  void ask(bool certain);
  void finish(const std::vector<Scored>& outsiders);

  [[nodiscard]] Index support() const { return std::ssize(solution_.atoms); }
  [[nodiscard]] Index first_size() const;
  [[nodiscard]] Index room() const;
  /// The oracle region holds the atoms whose product with the residual passes this.
  [[nodiscard]] double threshold() const { return problem_.model.lambda / solution_.facts.gamma; }
  /// Takes in the region's edge too, for ties.
  [[nodiscard]] double edge() const { return threshold() * (1 - 1e-8); }
  [[nodiscard]] double tolerance() const;

  struct State {
    bool has_gamma = false;
    bool rough = true;     // so far; after one exact round, all are exact
    bool crowded = false;  // nearly all of the last round's new atoms stayed
    bool took_all = false;
    Index accepted = 0;  // how many of them stayed
    Index widening = 1;
    double objective = HUGE_VAL;
    double looseness = 1;  // doubles when rounding stops the objective from falling, so that every solve ends
  };
  State state_;
  Vector searched_;  // the residual at the last search
};

}  // namespace ensc
