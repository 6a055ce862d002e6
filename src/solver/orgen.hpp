#pragma once

#include "solver/pursuit.hpp"

namespace ensc {

/// The oracle-guided active set method (You, Li, Robinson and Vidal, 2016), for 0 < lambda <= 1.
///
/// The first search finds the nearest atoms, which give gamma and the first active set. While many atoms keep
/// entering, rounds are rough: float32 products and uncertain searches. A solution is final only after a float64
/// round whose certain search finds no new atom in the oracle region.
class Orgen final : public Pursuit {
 public:
  using Pursuit::Pursuit;
  bool advance() override;

 private:
  void begin() override;
  bool take_nearest();
  void set_gamma();
  void solve_round(std::span<const Id> entering, bool exploring);
  void finish(const std::vector<Scored>& outsiders);
  [[nodiscard]] Index room() const;
  [[nodiscard]] double tolerance() const;

  bool has_gamma_ = false;
  double objective_ = 0;
  double looseness_ = 1;  // doubles when rounding stops the objective from falling, so that every solve ends
};

}  // namespace ensc
