#include "solve/orgen/policy.hpp"

namespace ensc {

Index room_for(const SolverOptions& options, Index support, Index usual) {
  if (options.active_limit == 0) return usual;
  if (options.active_limit > support) return options.active_limit - support;
  return 1 + static_cast<Index>(tuning::kRoomPastLimit * static_cast<double>(support));
}

Index PlainPolicy::start(const Target& /*target*/) {
  widening_ = 1;
  return tuning::kLeastFirstAtoms;
}

std::optional<Round> PlainPolicy::next_round(const Standing& standing, Shortlist& shortlist) {
  if (standing.rounds_on_list > 0 || !standing.inquiry.hits.certain()) return std::nullopt;
  if (!standing.measured) {
    shortlist.pick_by_bounds(standing.solution.atoms, standing.edge, 0);
    shortlist.measure(Precision::full);
  }
  const Index room = room_for(options_, standing.support(), tuning::kLeastFirstAtoms + standing.support());
  const auto violators = shortlist.best_above(standing.threshold + standing.tolerance, room);
  if (!violators.empty() || !standing.exact) return Round{violators};
  widening_ *= tuning::kWidening;  // the list was cut among atoms that only seemed to be in the region
  return std::nullopt;
}

SearchPlan PlainPolicy::next_search(const Standing& standing) {
  return {Query::Aim::all, standing.edge, widening_ * (tuning::kLeastFirstAtoms + 2 * standing.support())};
}

}  // namespace ensc
