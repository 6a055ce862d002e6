#pragma once

#include "solve/orgen/active_set.hpp"
#include "solve/orgen/pursuit.hpp"

namespace ensc {

/// Where a target's solve stands, for a policy to read. Levels are on scores: |atom . residual|.
struct Standing {
  /// What the hits at hand were searched for.
  enum class List { none, nearest, region };

  const Target& target;
  const Solution& solution;
  const Vector& residual;
  const Inquiry& inquiry;

  double threshold = 0;  ///< lambda / gamma: the oracle region holds the atoms that score more
  double edge = 0;       ///< with lambda 1 a little lower, to take in ties
  double tolerance = 0;  ///< an atom must pass the threshold by this to count as a violator

  List list = List::none;
  int rounds_on_list = 0;
  double moved = 0;       ///< since the search, no score has moved by more
  bool measured = false;  ///< the shortlist has just picked and measured every atom that may be a violator

  // Of the last round.
  Index offered = 0;
  Index joined = 0;
  double last_move = 0;  ///< it moved no score by more
  bool exact = false;
  bool fell = true;  ///< the objective

  [[nodiscard]] Index support() const { return std::ssize(solution.atoms); }
  /// No atom off the list scores more than this.
  [[nodiscard]] double reach() const { return inquiry.hits.ceiling + moved; }
};

/// Every guess in ORGEN: which atoms to try, how carefully, and what to search for. It decides how soon the optimum
/// is reached, but not what is accepted as the optimum. One object serves one target after another.
class Policy {
 public:
  virtual ~Policy() = default;

  /// Takes up a new target. Returns how many of its nearest atoms to list.
  virtual Index start(const Target& target) = 0;
  /// Nothing asks for a new search instead.
  virtual std::optional<Round> next_round(const Standing& standing, Shortlist& shortlist) = 0;
  virtual SearchPlan next_search(const Standing& standing) = 0;
};

using PolicyMaker = std::function<std::unique_ptr<Policy>(const Problem&)>;

/// The paper's method: list the whole oracle region, add its best atoms, and solve exactly. Every round lowers the
/// objective, so it ends. ORGEN falls back on it when another policy stalls.
class PlainPolicy final : public Policy {
 public:
  explicit PlainPolicy(const Problem& problem) : options_(problem.model.solver) {}

  Index start(const Target& target) override;
  std::optional<Round> next_round(const Standing& standing, Shortlist& shortlist) override;
  SearchPlan next_search(const Standing& standing) override;

 private:
  SolverOptions options_;
  Index widening_ = 1;
};

/// How many atoms may join a support in a round, if the user limits the active set, and otherwise `usual`.
Index room_for(const SolverOptions& options, Index support, Index usual);

}  // namespace ensc
