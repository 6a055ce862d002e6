#include "solver/pursuit.hpp"

namespace ensc {

void Pursuit::start(Task task) {
  Vector& target = target_.vector;
  target.resize(problem_.targets.dimension);
  problem_.targets.load({&task.target, 1}, {target.data(), 1, target.size(), target.size()});
  target_.length = target.norm();
  target_.atom = problem_.self_expression ? task.target : -1;
  solution_ = std::move(task.start);
  solution_.facts.rounds = 0;
  query_.excluded = target_.atom;
  query_.home = problem_.self_expression ? solution_.facts.slot : 0;
  query_.vector = target;
  query_.floor = 0;
  query_.aim = Query::Aim::best;
  query_.memory.vector.resize(0);
  begin();
}

std::optional<Candidates::Scored> Pursuit::certain_best(const Candidates& candidates) {
  const Candidates::Scored best = candidates.best();
  if (query_.ceiling == query_.floor || best.score > query_.ceiling) return best;
  query_.aim = Query::Aim::all;  // then a list that is long enough is never cut
  query_.wanted *= 8;
  return std::nullopt;
}

}  // namespace ensc
