#include "solve/orgen/orgen.hpp"

#include "solve/search/slacks.hpp"

namespace ensc {
namespace {

/// Rounds and searches that a policy may choose. Its rounds need not lower the objective, so it could go on for
/// ever.
constexpr int kMostAdvice = 100;

}  // namespace

bool Orgen::advance(Workspace& workspace) {
  Shortlist shortlist(problem_, inquiry_.hits, residual_, workspace.shortlist);
  if (standing_->list == Standing::List::nearest) {
    const auto nearest = certain_best(shortlist);
    if (!nearest) return true;
    solution_.facts.nearest = nearest->score;
    solution_.facts.residual = target_.length;
    if (is_orthogonal(nearest->score)) return false;
    if (!guess_.atoms.empty()) {
      solution_.atoms = std::move(guess_.atoms);
      solution_.values = std::move(guess_.values);
      resume(workspace);
      return true;
    }
    set_gamma();
  }
  ActiveSet active(problem_, target_, solution_, residual_, workspace);
  while (!certify(shortlist)) {
    const std::optional<Round> round = next_advisor().next_round(*standing_, shortlist);
    if (!round) {
      search_again();
      return true;
    }
    solve_round(active, *round, workspace);
  }
  finish(active, shortlist);
  return false;
}

/// The proof that the solution is optimal:
///  1. The last round was exact, so the optimality conditions hold on the support.
///  2. No atom off the list can reach the oracle region, though the residual has moved since the search.
///  3. Every listed atom that could reach it is measured in float64, and none is inside.
bool Orgen::certify(Shortlist& shortlist) {
  Standing& now = *standing_;
  now.measured = now.exact && now.reach() <= now.edge;
  if (!now.measured) return false;
  shortlist.pick_by_bounds(solution_.atoms, now.edge, now.moved);
  shortlist.measure(Precision::full);
  return shortlist.best().score <= now.threshold + now.tolerance;
}

void Orgen::solve_round(ActiveSet& active, const Round& round, Workspace& workspace) {
  Standing& now = *standing_;
  workspace.last_residual = residual_;
  const bool coarse = round.precision == Precision::coarse;
  const ActiveSet::Outcome outcome =
      active.solve(round, coarse ? tuning::kCoarseTolerance * now.threshold : now.tolerance);
  ++solution_.facts.rounds;
  const double before = std::exchange(objective_, active.objective());
  now.fell = objective_ < before;
  if (!now.fell && now.exact && outcome.exact) {
    // The plain policy adds only true violators, so there it is rounding that stops the fall, and the tolerance
    // yields.
    if (advice_left_ < 0) looseness_ *= 2;
    advice_left_ = std::min(advice_left_, 0);
  }
  ++now.rounds_on_list;
  now.offered = std::ssize(round.entering);
  now.joined = outcome.joined;
  now.exact = outcome.exact;
  now.last_move = move_from(workspace.last_residual);
  now.moved = now.rounds_on_list == 1 ? now.last_move : move_from(inquiry_.query.vector);
  set_tolerance();
}

void Orgen::search_again() {
  ask(next_advisor().next_search(*standing_));
  standing_->list = Standing::List::region;
  standing_->rounds_on_list = 0;
  standing_->moved = 0;
}

Policy& Orgen::next_advisor() {
  advice_left_ = std::max(advice_left_ - 1, -1);
  return advice_left_ >= 0 ? *given_ : plain_;
}

double Orgen::move_from(const Vector& residual) const {
  return (residual_ - residual).norm() * problem_.atoms().longest * slack::kMoveRoundUp;
}

void Orgen::set_gamma() {
  const Model& model = problem_.model;
  if (model.gamma) solution_.facts.gamma = *model.gamma;
  if (model.alpha) solution_.facts.gamma = *model.alpha * model.l1_ratio() / solution_.facts.nearest;
  standing_->threshold = model.l1_ratio() / solution_.facts.gamma;
  standing_->edge = standing_->threshold * (model.l1_ratio() == 1 ? 1 - slack::kEdge : 1);
  set_tolerance();
}

void Orgen::set_tolerance() {
  const double longest = problem_.atoms().longest;
  double terms = target_.length;
  for (const double value : solution_.values) terms += std::abs(value) * longest;
  standing_->tolerance =
      looseness_ * std::max(slack::kAim * standing_->threshold, slack::kResolution * terms * longest);
}

/// The nearest atom gives gamma, so a cold start searches for that. A warm start may know it.
void Orgen::begin(Workspace& workspace) {
  standing_.emplace(Standing{target_, solution_, residual_, inquiry_});
  advice_left_ = kMostAdvice;
  objective_ = HUGE_VAL;
  looseness_ = 1;
  plain_.start(target_);
  const Index nearest = given_->start(target_);
  guess_.atoms.clear();
  if (!solution_.atoms.empty() && solution_.facts.nearest > 0) return resume(workspace);
  guess_.atoms = std::exchange(solution_.atoms, {});
  guess_.values = std::exchange(solution_.values, {});
  standing_->list = Standing::List::nearest;
  ask({Query::Aim::best, 0, guess_.atoms.empty() ? nearest : tuning::kGreedyList});
}

/// Solves a first round on the support of an earlier solution.
void Orgen::resume(Workspace& workspace) {
  standing_->list = Standing::List::none;
  const double old_gamma = solution_.facts.gamma;
  set_gamma();
  problem_.atoms().subtract(solution_.atoms, solution_.values.data(), residual_.data());
  residual_ *= old_gamma / solution_.facts.gamma;  // a guess: the oracle point moves less than the residual
  Hits& hits = inquiry_.hits;
  hits.atoms.clear();
  hits.bounds.clear();
  hits.ceiling = HUGE_VAL;
  Shortlist nothing(problem_, hits, residual_, workspace.shortlist);
  ActiveSet active(problem_, target_, solution_, residual_, workspace);
  solve_round(active, given_->next_round(*standing_, nothing).value_or(Round()), workspace);
  search_again();
}

void Orgen::finish(ActiveSet& active, const Shortlist& outsiders) {
  const auto on_edge = outsiders.best_above(standing_->edge, outsiders.picked());
  Solution::Facts& facts = solution_.facts;
  double outside = std::max(facts.gamma * outsiders.best().score - problem_.model.l1_ratio(), 0.0);
  if (problem_.model.l1_ratio() == 1 && !on_edge.empty() && !solution_.atoms.empty()) {
    const Vector before = residual_;
    const Solution untied = solution_;
    active.break_ties({on_edge.begin(), on_edge.end()}, standing_->tolerance);
    if (const double shift = facts.gamma * move_from(before); shift < slack::kMostTieShift) {
      outside += shift;
    } else {
      solution_ = untied;
      residual_ = before;
    }
  }
  facts.violation = std::max(outside, active.support_violation());
  facts.residual = residual_.norm();
}

}  // namespace ensc
