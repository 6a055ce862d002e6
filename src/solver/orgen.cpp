#include "solver/orgen.hpp"

#include "solver/active_set.hpp"

namespace ensc {
namespace {

constexpr int kMostRoughRounds = 30;
/// With no more new atoms than this, a round is likely to be the last.
constexpr Index kFewAtoms = 4;
/// A certain search also returns a reserve of near misses. Rechecking this share of the atoms costs a fraction of
/// a search, and often saves one.
constexpr Index kAtomsPerReserve = 200;

}  // namespace

Index Orgen::first_size() const {
  const SolverOptions& options = problem_.model.solver;
  if (options.first_active > 0) return options.first_active;
  if (options.active_limit > 0) return options.active_limit;
  // Searches of a small dictionary are cheap, so more rounds with fewer atoms cost less.
  return std::clamp<Index>(2 * target_.size(), 32, problem_.screen.ids().size() < 8192 ? 32 : 64);
}

/// How many atoms may join the support in a round.
Index Orgen::room() const {
  if (const Index limit = problem_.model.solver.active_limit; limit > 0)
    return limit > support() ? limit - support() : 1 + support() / 10;
  return std::max(first_size(), state_.crowded ? 3 * support() : 2 * support() / 3);
}

/// On products with the residual: 1e-10 on the optimality conditions, or the rounding error if that is larger.
double Orgen::tolerance() const {
  const double longest = problem_.atoms().longest;
  double mass = target_.norm();
  for (const double value : solution_.values) mass += std::abs(value) * longest;
  return state_.looseness * std::max(1e-10 * threshold(), 1e-15 * mass * longest);
}

void Orgen::set_gamma() {
  const Model& model = problem_.model;
  if (model.gamma) solution_.facts.gamma = *model.gamma;
  if (model.alpha) solution_.facts.gamma = *model.alpha * model.lambda / solution_.facts.nearest;
  state_.has_gamma = true;
}

void Orgen::begin() {
  state_ = {};
  query_.wanted = 1 + first_size();
  if (support() == 0) return;
  const double old_gamma = solution_.facts.gamma;
  set_gamma();
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), query_.vector.data());
  query_.vector *= old_gamma / solution_.facts.gamma;  // the oracle point moves less than the residual
  solve_round({}, true);
  ask(false);
}

void Orgen::solve_round(std::span<const Id> entering, bool may_be_rough) {
  // Sixteen bits must still resolve the threshold.
  const double scale = std::max(target_.norm(), problem_.atoms().longest);
  state_.rough = state_.rough && may_be_rough && problem_.gram.has_rough() && threshold() > 5e-4 * scale * scale &&
                 solution_.facts.rounds < kMostRoughRounds;
  ActiveSet active(problem_, target_, solution_, query_.vector);
  active.solve(entering, state_.rough, state_.rough ? 2e-4 * threshold() : tolerance());
  ++solution_.facts.rounds;
  state_.accepted =
      std::ranges::count_if(entering, [&](Id atom) { return std::ranges::binary_search(solution_.atoms, atom); });
  state_.crowded = state_.accepted > 24 && 4 * state_.accepted > 3 * std::ssize(entering);
  const double before = std::exchange(state_.objective, active.objective());
  if (!state_.rough && state_.objective >= before) state_.looseness *= 2;
}

void Orgen::ask(bool certain) {
  // In few dimensions, a lower floor would widen the region by more than the reserve is worth.
  const bool keeps_reserve = certain && problem_.screen.quantizer().shape().quads > 0;
  const Index reserve = keeps_reserve ? std::ssize(problem_.screen.ids()) / kAtomsPerReserve : 0;
  query_.certain = certain || problem_.screen.quantizer().shape().quads == 0;
  query_.floor = keeps_reserve ? threshold() * (state_.rough ? 0.8 : 0.98) : edge();
  query_.wanted = 1 + support() + state_.widening * (room() + reserve);
  searched_ = query_.vector;
}

bool Orgen::take_nearest() {
  std::vector<Scored>& scored = outsiders(0, true);
  const auto nearest = certain_best(scored);
  if (!nearest) return true;
  solution_.facts.nearest = nearest->score;
  solution_.facts.residual = target_.norm();
  if (nearest->score <= kOrthogonal * solution_.facts.residual * problem_.atoms().longest) return false;
  set_gamma();
  solve_round(best_above(scored, 0, first_size()), true);
  ask(false);
  return true;
}

void Orgen::take_estimates() {
  const Index most = room();
  const std::vector<Id> entering = best_above(outsiders(0, false), threshold(), most);
  if (!entering.empty()) solve_round(entering, true);
  ask(std::ssize(entering) < most || state_.accepted <= kFewAtoms);
}

void Orgen::take_all_atoms() {
  state_.took_all = true;
  std::vector<Id> entering;
  std::ranges::copy_if(problem_.screen.ids(), std::back_inserter(entering), [&](Id atom) {
    return atom != excluded_ && !std::ranges::binary_search(solution_.atoms, atom);
  });
  solve_round(entering, false);
  ask(true);
}

/// Runs rounds on the hits until they hold no violator, or so many enter that a new search is better.
bool Orgen::take_certain_hits() {
  for (bool fresh = true;; fresh = false) {
    // No atom's score has moved by more than this since the search.
    const double shift = fresh ? 0 : (query_.vector - searched_).norm() * problem_.atoms().longest * (1 + 1e-9);
    const bool complete = query_.ceiling + shift <= edge();
    // Hits that prove nothing are hints, and scores seldom move a tenth as far as they could.
    std::vector<Scored>& scored = outsiders(edge() - (complete ? shift : shift / 10), true);
    const std::vector<Id> entering =
        best_above(scored, threshold() + (state_.rough ? 5e-3 * threshold() : tolerance()), room());
    if (entering.empty() && !state_.rough) {
      if (complete) {
        finish(scored);
        return false;
      }
      if (fresh) state_.widening *= 8;  // the error margin held more atoms than the list
      break;
    }
    solve_round(entering, std::ssize(entering) > kFewAtoms && state_.accepted > 0);
    if (query_.floor == edge() || 2 * state_.accepted > first_size()) break;
  }
  ask(true);
  return true;
}

void Orgen::finish(const std::vector<Scored>& outsiders) {
  ActiveSet active(problem_, target_, solution_, query_.vector);
  std::vector<Id> tied;
  for (const Scored& outsider : outsiders) {
    if (outsider.score > edge()) tied.push_back(outsider.atom);
  }
  Solution::Facts& facts = solution_.facts;
  double outside = 0;
  for (const Scored& outsider : outsiders)
    outside = std::max(outside, facts.gamma * outsider.score - problem_.model.lambda);
  if (problem_.model.lambda == 1 && !tied.empty() && !solution_.atoms.empty()) {
    const Vector before = query_.vector;
    const Solution untied = solution_;
    active.break_ties(tied, tolerance());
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
  if (!state_.has_gamma) return take_nearest();
  const bool unlimited = problem_.model.solver.active_limit == 0;
  if (unlimited && !state_.took_all && support() > 100 &&
      2 * (support() + room()) >= std::ssize(problem_.screen.ids())) {
    take_all_atoms();
  } else if (query_.certain) {
    return take_certain_hits();
  } else {
    take_estimates();
  }
  return true;
}

}  // namespace ensc
