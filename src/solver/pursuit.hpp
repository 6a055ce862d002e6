#pragma once

#include "screen/search.hpp"
#include "solver/candidates.hpp"
#include "solver/problem.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// A solve for one target that alternates with searches of the dictionary, so that many can share each search.
class Pursuit {
 public:
  explicit Pursuit(const Problem& problem) : problem_(problem) {}
  virtual ~Pursuit() = default;

  /// Takes a new target, and sets the first query.
  void start(Task task);
  /// Uses the answer to the query. Returns false when the solution is final, and otherwise sets the next query.
  virtual bool advance() = 0;

  Query& query() { return query_; }
  Solution& solution() { return solution_; }

 protected:
  virtual void begin() = 0;

  /// The best of the measured candidates, if no atom outside the query's list can beat it. Otherwise widens the
  /// query.
  std::optional<Candidates::Scored> certain_best(const Candidates& candidates);

  const Problem& problem_;
  Target target_;
  Solution solution_;
  Query query_;  ///< its vector is the residual
};

}  // namespace ensc
