#pragma once

#include "screen/search.hpp"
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
  struct Scored {
    double score;  ///< |atom . query|
    Id atom;
    bool operator<(const Scored& other) const {
      return score != other.score ? score > other.score : atom < other.atom;
    }
  };

  virtual void begin() = 0;

  /// The query's hits that are not in use and may have exceeded `least`, with scores against the residual as it is
  /// now: in float64, or else the search's own estimates.
  std::vector<Scored>& outsiders(double least, bool exact);
  /// The best outsider of all, if the query's hits are sure to hold it. Otherwise widens the query.
  std::optional<Scored> certain_best(const std::vector<Scored>& scored);
  /// At most `most` of the atoms that score above `level`, the best ones.
  static std::vector<Id> best_above(std::vector<Scored>& scored, double level, Index most);

  const Problem& problem_;
  Vector target_;
  Solution solution_;
  Query query_;  ///< its vector is the residual

  Id excluded_ = -1;
};

}  // namespace ensc
