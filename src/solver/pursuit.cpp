#include "solver/pursuit.hpp"

namespace ensc {

void Pursuit::start(Task task) {
  target_ = rows_of(problem_.targets, {&task.target, 1}).transpose();
  solution_ = std::move(task.start);
  solution_.facts.rounds = 0;
  excluded_ = problem_.self_expression ? task.target : -1;
  query_.home = problem_.self_expression ? solution_.facts.slot : 0;
  query_.vector = target_;
  query_.floor = 0;
  query_.certain = true;
  begin();
}

std::vector<Pursuit::Scored>& Pursuit::outsiders(double least, bool exact) {
  thread_local std::vector<bool> in_use;
  thread_local std::vector<Scored> scored;
  thread_local std::vector<Id> atoms;
  thread_local std::vector<double> products;
  if (std::ssize(in_use) < problem_.atoms().count) in_use.resize(problem_.atoms().count);
  for (const Id atom : solution_.atoms) in_use[atom] = true;
  scored.clear();
  atoms.clear();
  for (const auto [atom, score] : query_.hits) {
    if (score * query_.unit <= least || atom == excluded_ || in_use[atom]) continue;
    scored.push_back({score * query_.unit, atom});
    atoms.push_back(atom);
  }
  for (const Id atom : solution_.atoms) in_use[atom] = false;
  if (exact) {
    products.resize(atoms.size());
    problem_.atoms().dot(atoms, query_.vector.data(), products.data());
    for (std::size_t i = 0; i < atoms.size(); ++i) scored[i].score = std::abs(products[i]);
  }
  return scored;
}

std::optional<Pursuit::Scored> Pursuit::certain_best(const std::vector<Scored>& scored) {
  const Scored best = scored.empty() ? Scored{0, -1} : *std::min_element(scored.begin(), scored.end());
  if (query_.ceiling == query_.floor || best.score > query_.ceiling) return best;
  query_.wanted *= 8;
  return std::nullopt;
}

std::vector<Id> Pursuit::best_above(std::vector<Scored>& scored, double level, Index most) {
  auto end = std::partition(scored.begin(), scored.end(), [&](const Scored& one) { return one.score > level; });
  if (end - scored.begin() > most) {
    std::nth_element(scored.begin(), scored.begin() + most, end);
    end = scored.begin() + most;
  }
  std::vector<Id> atoms(end - scored.begin());
  std::transform(scored.begin(), end, atoms.begin(), [](const Scored& one) { return one.atom; });
  return atoms;
}

}  // namespace ensc
