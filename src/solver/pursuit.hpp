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

  /// Scores the found atoms that are not in use, in float64 and best estimate first, until `enough` exceed `level`.
  std::vector<Scored> recheck(double level, Index enough);
  /// The atoms found, best first, if the first is surely the best of all. Otherwise widens the query.
  std::optional<std::vector<Scored>> ranked_answer();

  const Problem& problem_;
  Vector target_;
  Solution solution_;
  Query query_;  ///< its vector is the residual

 private:
  Id excluded_ = -1;
};

}  // namespace ensc
