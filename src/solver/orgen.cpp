#include "solver/orgen.hpp"

namespace ensc {
namespace {

/// Later rounds are all settled, since looser ones need not lower the objective.
constexpr int kMostLooseRounds = 30;
/// With no more new atoms than this, a round is likely to be the last.
constexpr Index kFewAtoms = 4;
/// A certain search also returns a reserve of near misses. Rechecking them reads this many times fewer bytes than a
/// search, and often saves one.
constexpr Index kReserveShare = 200;
/// When the residual moves, scores seldom change by more than this share of what they could.
constexpr double kLikelyDrift = 0.04;
/// A region whose edge has a lower cosine than this draws its atoms from far and wide.
constexpr double kWideCosine = 0.13;

}  // namespace

Index Orgen::first_size() const {
  const SolverOptions& options = problem_.model.solver;
  if (options.first_active > 0) return options.first_active;
  if (options.active_limit > 0) return options.active_limit;
  // Searches of a small dictionary are cheap, so more rounds with fewer atoms cost less.
  return std::clamp<Index>(2 * target_.vector.size(), 40, searches_are_cheap() ? 40 : 72);
}

/// How many atoms may join the support in a round.
Index Orgen::room() const {
  if (const Index limit = problem_.model.solver.active_limit; limit > 0)
    return limit > support() ? limit - support() : 1 + support() / 10;
  return std::max(first_size(), state_.crowded ? 3 * support() : 2 * support() / 3);
}

bool Orgen::rounds_are_dear() const {
  const auto size = static_cast<double>(support());
  const auto dimension = static_cast<double>(target_.vector.size());
  // An int8 product costs an eighth of a float64 one, and a search has overheads worth a few thousand atoms.
  return 8 * size * size * (dimension + size) >
         static_cast<double>(problem_.screen.ids().size() + 4000) * dimension;
}

/// On products with the residual: 1e-10 on the optimality conditions, or the rounding error if that is larger.
double Orgen::tolerance() const {
  const double longest = problem_.atoms().longest;
  double mass = target_.length;
  for (const double value : solution_.values) mass += std::abs(value) * longest;
  return state_.looseness * std::max(1e-10 * threshold(), 1e-15 * mass * longest);
}

double Orgen::entry_level() const { return threshold() + (state_.rough ? 5e-3 * threshold() : tolerance()); }

double Orgen::shift_from(const Vector& residual) const {
  return (query_.vector - residual).norm() * problem_.atoms().longest * (1 + 1e-9);
}

void Orgen::set_gamma() {
  const Model& model = problem_.model;
  if (model.gamma) solution_.facts.gamma = *model.gamma;
  if (model.alpha) solution_.facts.gamma = *model.alpha * model.lambda / solution_.facts.nearest;
  state_.has_gamma = true;
}

void Orgen::begin() {
  state_ = {};
  query_.wanted = 1 + 8 * first_size() / 9;  // a list may be an eighth longer
  if (support() == 0) return;
  const double old_gamma = solution_.facts.gamma;
  set_gamma();
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), query_.vector.data());
  query_.vector *= old_gamma / solution_.facts.gamma;  // the oracle point moves less than the residual
  ActiveSet active = active_set();
  solve_round(active, {}, Care::rough);
  ask(Query::Aim::estimate);
}

double Orgen::solve_round(ActiveSet& active, std::span<const Id> entering, Care care) {
  if (solution_.facts.rounds >= kMostLooseRounds) care = Care::settled;
  // Sixteen bits must still resolve the threshold.
  const double scale = std::max(target_.length, problem_.atoms().longest);
  state_.rough =
      state_.rough && care == Care::rough && problem_.gram.has_rough() && threshold() > 5e-4 * scale * scale;
  thread_local Vector residual_before;
  residual_before = query_.vector;
  const auto outcome = active.solve(entering, state_.rough ? Care::rough : std::max(care, Care::adapted),
                                    state_.rough ? 2e-4 * threshold() : tolerance());
  state_.accepted = outcome.accepted;
  ++solution_.facts.rounds;
  state_.crowded = state_.accepted > 24 && 4 * state_.accepted > 3 * std::ssize(entering);
  const double before = std::exchange(state_.objective, active.objective());
  const bool was_settled = std::exchange(state_.settled, outcome.settled);
  if (state_.objective >= before) {
    if (was_settled) state_.looseness *= 2;
    state_.rough = false;
  }
  return shift_from(residual_before);
}

void Orgen::ask(Query::Aim aim) {
  const Quantizer& quantizer = problem_.screen.quantizer();
  query_.aim = quantizer.has_estimates() && !rounds_are_dear() ? aim : Query::Aim::all;
  searched_ = query_.vector;
  if (query_.aim == Query::Aim::glance) {
    query_.floor = 0.4 * threshold();
    query_.wanted = support() + 3 * room();
  } else if (query_.aim == Query::Aim::estimate) {
    query_.floor = std::max(0.7 * threshold(), threshold() - 0.011 * highest_score());
    query_.wanted = support() + 8 * room();
  } else if (quantizer.shape().has_codes()) {
    const Index reserve = std::ssize(problem_.screen.ids()) / (kReserveShare * bytes_of(problem_.atoms().type));
    query_.floor = threshold() * (state_.rough ? 0.86 : 0.98);
    query_.wanted = 1 + support() + state_.widening * (room() + reserve);
  } else {  // in few dimensions, a lower floor would widen the region by more than a reserve is worth
    query_.floor = edge();
    query_.wanted = 1 + support() + state_.widening * room();
  }
}

bool Orgen::take_nearest() {
  Candidates candidates(problem_.atoms(), query_);
  candidates.measure_best({});
  const auto nearest = certain_best(candidates);
  if (!nearest) return true;
  solution_.facts.nearest = nearest->score;
  solution_.facts.residual = target_.length;
  if (nearest->score <= kOrthogonal * solution_.facts.residual * problem_.atoms().longest) return false;
  set_gamma();
  ActiveSet active = active_set();
  candidates.pick({}, 0);
  solve_round(active, candidates.best_above(0, first_size()), Care::rough);
  ask(threshold() < kWideCosine * highest_score() ? Query::Aim::glance : Query::Aim::estimate);
  return true;
}

/// Runs a few rounds on the listed atoms.
void Orgen::take_estimates() {
  const bool glance = query_.aim == Query::Aim::glance;
  Candidates candidates(problem_.atoms(), query_);
  ActiveSet active = active_set();
  if (glance) {  // its order foresees the next residual better than the scores do
    candidates.pick(solution_.atoms, 0);
    solve_round(active, candidates.best_above(0, room()), Care::rough);
  }
  Index accepted = 0;
  double drift = HUGE_VAL;
  for (int round = 0; round < (glance ? 1 : 4); ++round) {
    candidates.pick(solution_.atoms, edge(), drift);
    candidates.measure(state_.rough);
    const auto entering = candidates.best_above(entry_level(), room());
    if (entering.empty()) {
      state_.accepted = 0;
      // If so little was found, the next search is likely to be the last.
      if (!glance && state_.rough && accepted <= 6) solve_round(active, {}, Care::settled);
      break;
    }
    drift = kLikelyDrift * solve_round(active, entering, Care::rough);
    accepted += state_.accepted;
    if (rounds_are_dear()) break;
  }
  ask(glance || is_far_off() ? Query::Aim::estimate : Query::Aim::all);
}

void Orgen::take_all_atoms() {
  state_.took_all = true;
  std::vector<Id> entering;
  std::ranges::copy_if(problem_.screen.ids(), std::back_inserter(entering), [&](Id atom) {
    return atom != query_.excluded && !std::ranges::binary_search(solution_.atoms, atom);
  });
  ActiveSet active = active_set();
  solve_round(active, entering, Care::settled);
  ask(Query::Aim::all);
}

/// Runs rounds on the hits until they hold no violator, or so many enter that a new search is better.
bool Orgen::take_certain_hits() {
  Candidates candidates(problem_.atoms(), query_);
  ActiveSet active = active_set();
  double drift = 0;
  for (bool fresh = true;; fresh = false) {
    const double moved = fresh ? 0 : shift_from(searched_);
    const bool complete = query_.ceiling + moved <= edge();
    // Only the search's own bounds prove anything. Otherwise the hits are hints.
    if (complete && !fresh) candidates.forget();
    candidates.pick(solution_.atoms, edge(), complete ? moved : drift);
    // Among many violators, the bounds will do to choose by.
    const bool measures =
        !fresh || !state_.rough || complete || state_.accepted <= 2 * kFewAtoms || rounds_are_dear();
    if (measures) candidates.measure(state_.rough);
    const auto entering = candidates.best_above(entry_level(), room());
    if (entering.empty() && state_.settled) {
      if (complete) {
        finish(candidates);
        return false;
      }
      if (fresh) state_.widening *= 8;  // the error margin held more atoms than the list
      break;
    }
    // Where a search costs less than an exact round, rounds stay rough until one could be the last.
    const bool waits =
        searches_are_cheap() && state_.rough && !fresh && query_.ceiling + moved > 0.98 * threshold();
    if (waits && entering.empty()) break;
    const bool many = std::ssize(entering) > kFewAtoms && (fresh || state_.accepted > 0);
    drift = kLikelyDrift * solve_round(active, entering, waits || many ? Care::rough : Care::adapted);
    if (query_.floor == edge() || is_far_off() || rounds_are_dear()) break;
  }
  ask(Query::Aim::all);
  return true;
}

void Orgen::finish(const Candidates& outsiders) {
  ActiveSet active = active_set();
  const auto on_edge = outsiders.best_above(edge(), outsiders.picked());
  const std::vector<Id> tied(on_edge.begin(), on_edge.end());
  Solution::Facts& facts = solution_.facts;
  double outside = std::max(facts.gamma * outsiders.best().score - problem_.model.lambda, 0.0);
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
  } else if (query_.certain()) {
    return take_certain_hits();
  } else {
    take_estimates();
  }
  return true;
}

}  // namespace ensc
