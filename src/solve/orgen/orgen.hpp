#pragma once

#include "solve/orgen/policy.hpp"

namespace ensc {

/// The oracle-guided active set method (You, Li, Robinson and Vidal, 2016), for 0 < lambda <= 1: search the oracle
/// region, solve a round on the support and some atoms from there, and repeat until certify() accepts.
///
/// A policy chooses the searches and rounds. Whatever it chooses, the solve ends, and with the same solution.
class Orgen final : public Pursuit {
 public:
  Orgen(const Problem& problem, std::unique_ptr<Policy> policy)
      : Pursuit(problem), given_(std::move(policy)), plain_(problem) {}

  bool advance(Workspace& workspace) override;

 private:
  void begin(Workspace& workspace) override;
  void resume(Workspace& workspace);
  void set_gamma();
  void set_tolerance();
  Policy& next_advisor();

  bool certify(Shortlist& shortlist);
  void solve_round(ActiveSet& active, const Round& round, Workspace& workspace);
  void search_again();
  void finish(ActiveSet& active, const Shortlist& outsiders);
  /// No atom's score differs by more than this from its product with that residual.
  [[nodiscard]] double move_from(const Vector& residual) const;

  std::unique_ptr<Policy> given_;
  PlainPolicy plain_;
  std::optional<Standing> standing_;
  int advice_left_ = 0;  // before the plain policy takes over
  Solution guess_;       // a start that waits for the nearest atom
  double objective_ = 0;
  double looseness_ = 1;  // multiplies the tolerance
};

}  // namespace ensc
