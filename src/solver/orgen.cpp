#include "solver/orgen.hpp"

#include "solver/active_set.hpp"

namespace ensc {
namespace {

/// With no more violators than this, the next round is likely to be the last.
const Index kFewViolators = getenv("FV") ? atoi(getenv("FV")) : 12;
const Index kRoom = getenv("RM") ? atoi(getenv("RM")) : 64;
const Index kFirst = getenv("FI") ? atoi(getenv("FI")) : 64;
const double kGrow = getenv("GR") ? atof(getenv("GR")) : 1;
constexpr int kMostRoughRounds = 30;

}  // namespace

/// How many atoms may join the support in a round.
Index Orgen::room() const {
  const Index support = std::ssize(solution_.atoms);
  if (const Index limit = problem_.model.solver.active_limit; limit > 0)
    return limit > support ? limit - support : 1 + support / 10;
  return std::max(std::clamp<Index>(2 * target_.size(), 16, kRoom), Index(kGrow * support));
}

/// On products with the residual: 1e-10 on the optimality conditions, or the rounding error if that is larger.
double Orgen::tolerance() const {
  const double longest = problem_.atoms().longest;
  double mass = target_.norm();
  for (const double value : solution_.values) mass += std::abs(value) * longest;
  return looseness_ * std::max(1e-10 * problem_.model.lambda / solution_.facts.gamma, 1e-15 * mass * longest);
}

void Orgen::set_gamma() {
  const Model& model = problem_.model;
  solution_.facts.gamma = model.gamma ? *model.gamma : *model.alpha * model.lambda / solution_.facts.nearest;
  has_gamma_ = true;
}

void Orgen::begin() {
  objective_ = HUGE_VAL;
  looseness_ = 1;
  has_gamma_ = false;
  if (solution_.atoms.empty()) {
    const int first = problem_.model.solver.first_active;
    query_.wanted = 1 + (first > 0 ? first : std::min(room(), kFirst));
    return;
  }
  const double old_gamma = solution_.facts.gamma;
  set_gamma();
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), query_.vector.data());
  query_.vector *= old_gamma / solution_.facts.gamma;  // the oracle point moves less than the residual
  solve_round({}, true);
}

bool Orgen::take_nearest() {
  const auto nearest = ranked_answer();
  if (!nearest) return true;
  solution_.facts.nearest = nearest->empty() ? 0 : nearest->front().score;
  solution_.facts.residual = target_.norm();
  if (solution_.facts.nearest <= kOrthogonal * solution_.facts.residual * problem_.atoms().longest) return false;
  set_gamma();
  const int first = problem_.model.solver.first_active;
  std::vector<Id> entering;
  for (Index i = 0; i < std::min(first > 0 ? first : room(), std::ssize(*nearest)); ++i)
    entering.push_back((*nearest)[i].atom);
  solve_round(entering, true);
  return true;
}

void Orgen::solve_round(std::span<const Id> entering, bool exploring) {
  const double threshold = problem_.model.lambda / solution_.facts.gamma;
  // Float32 products must still resolve the threshold.
  const bool rough = exploring && problem_.gram.has_rough() && solution_.facts.rounds < kMostRoughRounds &&
                     threshold > 1e-4 * target_.norm() * problem_.atoms().longest;
  ActiveSet active(problem_, target_, solution_, query_.vector);
  active.solve(entering, rough, rough ? 1e-3 * threshold : tolerance());
  ++solution_.facts.rounds;
  const double before = std::exchange(objective_, active.objective());
  if (!rough && objective_ >= before) looseness_ *= 2;
  query_.certain = !rough;
  query_.floor = threshold * (1 - 1e-8);  // takes in the region's edge, for ties
  query_.wanted = 1 + std::ssize(solution_.atoms) + (exploring ? 1 : 4) * room();
}

void Orgen::finish(const std::vector<Scored>& outsiders) {
  ActiveSet active(problem_, target_, solution_, query_.vector);
  std::vector<Id> edge;
  for (const Scored& outsider : outsiders) {
    if (outsider.score > query_.floor) edge.push_back(outsider.atom);
  }
  Solution::Facts& facts = solution_.facts;
  double outside = 0;
  for (const Scored& outsider : outsiders)
    outside = std::max(outside, facts.gamma * outsider.score - problem_.model.lambda);
  if (problem_.model.lambda == 1 && !edge.empty() && !solution_.atoms.empty()) {
    const Vector before = query_.vector;
    const Solution untied = solution_;
    active.break_ties(edge, tolerance());
    // All solutions share one residual, so the search still stands, up to this rounding.
    const double moved = facts.gamma * (query_.vector - before).norm() * problem_.atoms().longest;
    if (moved < 1e-8) {
      outside += moved;
    } else {
      solution_ = untied;
      query_.vector = before;
    }
  }
  facts.violation = std::max(outside, active.support_violation());
  facts.residual = query_.vector.norm();
}

bool Orgen::advance() {
  if (!has_gamma_) return take_nearest();
  const double level = problem_.model.lambda / solution_.facts.gamma + tolerance();
  const Index most = room();
  const std::vector<Scored> outsiders = recheck(level, most);
  std::vector<Id> entering;
  for (const Scored& outsider : outsiders) {
    if (outsider.score > level && std::ssize(entering) < most) entering.push_back(outsider.atom);
  }
  if (entering.empty() && query_.certain) {
    if (query_.ceiling == query_.floor) {
      finish(outsiders);
      return false;
    }
    query_.wanted *= 8;
    return true;
  }
  solve_round(entering, std::ssize(entering) > std::min(kFewViolators, most - 1));
  return true;
}

}  // namespace ensc
