#include "solve/orgen/pursuit.hpp"

#include "solve/search/slacks.hpp"

namespace ensc {

void Pursuit::start(Task task, Workspace& workspace) {
  Vector& target = target_.vector;
  target.resize(problem_.targets.dimension);
  problem_.targets.load({&task.target, 1}, {target.data(), 1, target.size(), target.size()});
  target_.length = target.norm();
  target_.atom = problem_.self_expression ? task.target : -1;
  solution_ = std::move(task.start);
  solution_.facts.rounds = 0;
  residual_ = target;
  inquiry_.query.excluded = target_.atom;
  inquiry_.query.home = problem_.self_expression ? place(solution_.facts.slot) : 0;
  begin(workspace);
}

void Pursuit::ask(SearchPlan plan) {
  Query& query = inquiry_.query;
  query.vector = residual_;
  query.aim = plan.aim;
  query.floor = plan.floor;
  query.wanted = plan.wanted;
  query.terms.reset();
  // Greedy pursuit has its coefficients only at the end.
  if (problem_.self_expression && problem_.model.method != Method::omp)
    query.terms = {solution_.atoms, solution_.values};
}

std::optional<Shortlist::Scored> Pursuit::certain_best(Shortlist& shortlist) {
  shortlist.measure_best(solution_.atoms);
  const Shortlist::Scored best = shortlist.best();
  if (inquiry_.hits.ceiling == 0 || best.score > inquiry_.hits.ceiling) return best;
  ask({Query::Aim::all, 0, tuning::kWidening * inquiry_.query.wanted});  // a list that is long enough is never cut
  return std::nullopt;
}

bool Pursuit::is_orthogonal(double score) const {
  return score <= slack::kOrthogonal * target_.length * problem_.atoms().longest;
}

}  // namespace ensc
