#pragma once

#include "solve/orgen/problem.hpp"
#include "solve/orgen/solution.hpp"
#include "solve/orgen/workspace.hpp"

namespace ensc {

/// What a search of the residual is asked for; see Query.
struct SearchPlan {
  Query::Aim aim;
  double floor;
  Index wanted;
};

/// A solve for one target that alternates with searches of the dictionary, so that many can share each search.
class Pursuit {
 public:
  explicit Pursuit(const Problem& problem) : problem_(problem) {}
  virtual ~Pursuit() = default;

  /// Takes a new target, and sets the first query.
  void start(Task task, Workspace& workspace);
  /// Uses the query's hits. Returns false when the solution is final, and otherwise sets the next query.
  virtual bool advance(Workspace& workspace) = 0;

  Inquiry& inquiry() { return inquiry_; }
  Solution& solution() { return solution_; }

 protected:
  virtual void begin(Workspace& workspace) = 0;
  void ask(SearchPlan plan);

  /// The listed atom outside the support with the highest score, if the hits prove that no other beats it.
  /// Otherwise it asks for a longer list.
  std::optional<Shortlist::Scored> certain_best(Shortlist& shortlist);
  [[nodiscard]] bool is_orthogonal(double score) const;

  const Problem& problem_;
  Target target_;
  Solution solution_;
  Vector residual_;
  Inquiry inquiry_;
};

}  // namespace ensc
