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

std::vector<Pursuit::Scored> Pursuit::recheck(double level, Index enough) {
  thread_local std::vector<bool> in_use;
  in_use.resize(problem_.atoms().count);
  for (const Id atom : solution_.atoms) in_use[atom] = true;
  std::vector<Id>& found = query_.found;
  std::erase_if(found, [&](Id atom) { return atom == excluded_ || in_use[atom]; });
  for (const Id atom : solution_.atoms) in_use[atom] = false;

  std::vector<Scored> scored;
  scored.reserve(found.size());
  std::vector<double> scores;
  for (Index above = 0; above < enough && scored.size() < found.size();) {
    const auto rest = std::span(found).subspan(scored.size());
    const auto batch = rest.first(std::min(std::max<Index>(enough - above, 16), std::ssize(rest)));
    scores.resize(batch.size());
    problem_.atoms().dot(batch, query_.vector.data(), scores.data());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      scored.push_back({std::abs(scores[i]), batch[i]});
      above += scored.back().score > level ? 1 : 0;
    }
  }
  return scored;
}

std::optional<std::vector<Pursuit::Scored>> Pursuit::ranked_answer() {
  std::vector<Scored> scored = recheck(HUGE_VAL, std::ssize(query_.found));
  std::sort(scored.begin(), scored.end());
  if (query_.ceiling == query_.floor || (!scored.empty() && scored[0].score > query_.ceiling)) return scored;
  query_.wanted *= 8;
  return std::nullopt;
}

}  // namespace ensc
