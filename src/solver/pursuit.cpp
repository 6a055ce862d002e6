#include "solver/pursuit.hpp"

namespace ensc {

void Pursuit::start(Task task) {
  target_.resize(problem_.targets.dimension);
  problem_.targets.load({&task.target, 1}, {target_.data(), 1, target_.size(), target_.size()});
  target_length_ = target_.norm();
  solution_ = std::move(task.start);
  solution_.facts.rounds = 0;
  query_.excluded = problem_.self_expression ? task.target : -1;
  query_.home = problem_.self_expression ? solution_.facts.slot : 0;
  query_.vector = target_;
  query_.floor = 0;
  query_.aim = Query::Aim::best;
  query_.memory.vector.resize(0);
  begin();
}

std::optional<Candidates::Scored> Pursuit::certain_best(const Candidates& candidates) {
  const Candidates::Scored best = candidates.best();
  if (query_.ceiling == query_.floor || best.score > query_.ceiling) return best;
  query_.wanted *= 8;
  return std::nullopt;
}

}  // namespace ensc
