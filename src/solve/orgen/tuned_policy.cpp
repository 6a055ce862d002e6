#include "solve/orgen/tuned_policy.hpp"

namespace ensc {
namespace {

using Aim = Query::Aim;
using List = Standing::List;

Index times(double share, Index count) { return static_cast<Index>(share * static_cast<double>(count) + 1e-9); }

class TunedPolicy final : public Policy {
 public:
  explicit TunedPolicy(const Problem& problem)
      : problem_(problem),
        abilities_(problem.index.abilities()),
        searches_are_cheap_(problem.searched() < tuning::kSmallDictionary) {
    const SolverOptions& options = problem.model.solver;
    const Index most = searches_are_cheap_ ? tuning::kLeastFirstAtoms : tuning::kMostFirstAtoms;
    first_size_ = options.first_active > 0 ? options.first_active
                  : options.active_limit > 0
                      ? options.active_limit
                      : std::clamp(2 * problem.atoms().dimension, tuning::kLeastFirstAtoms, most);
  }

  Index start(const Target& /*target*/) override {
    guess_ = {};
    return 1 + 8 * first_size_ / 9;  // a list may be an eighth longer
  }

  std::optional<Round> next_round(const Standing& now, Shortlist& shortlist) override {
    if (now.rounds_on_list > 0) learn_from_round(now);
    if (now.list == List::region && now.rounds_on_list == 0 && should_offer_all(now)) return offer_all(now);
    if (now.list == List::region)
      return now.inquiry.hits.certain() ? on_certain_hits(now, shortlist) : on_estimates(now, shortlist);
    if (now.rounds_on_list > 0) return std::nullopt;
    shortlist.pick_by_guesses(now.solution.atoms, 0);
    return round(now, shortlist.best_above(0, first_size_), Precision::coarse);
  }

  SearchPlan next_search(const Standing& now) override {
    if (now.list == List::none) learn_from_round(now);
    const Aim aim = abilities_.estimates && !rounds_are_dear(now) ? next_aim(now) : Aim::all;
    guess_.list_is_spent = false;
    if (aim == Aim::damped_estimate)
      return {aim, tuning::kDampedFloor * now.threshold, now.support() + tuning::kDampedListRounds * room(now)};
    if (aim == Aim::estimate) {
      return {aim,
              std::max(tuning::kEstimateFloor * now.threshold,
                       now.threshold - tuning::kEstimateMargin * highest_score(now)),
              now.support() + tuning::kEstimateListRounds * room(now)};
    }
    const double floor =
        abilities_.reserve ? now.threshold * (guess_.coarse ? tuning::kCoarseFloor : tuning::kFineFloor) : now.edge;
    return {aim, floor, 1 + now.support() + guess_.widening * (room(now) + abilities_.reserve.value_or(0))};
  }

 private:
  void learn_from_round(const Standing& now) {
    guess_.joined = now.joined;
    guess_.crowded =
        now.joined > tuning::kLeastCrowdAtoms && now.joined > times(tuning::kCrowdedShare, now.offered);
    guess_.coarse = guess_.coarse && now.fell;
  }

  [[nodiscard]] Index room(const Standing& now) const {
    const Index usual =
        guess_.crowded ? tuning::kCrowdedRoom * now.support() : times(tuning::kRoomShare, now.support());
    return room_for(problem_.model.solver, now.support(), std::max(first_size_, usual));
  }
  /// Whether a round costs more than a search, so that each should have a fresh and certain list.
  [[nodiscard]] bool rounds_are_dear(const Standing& now) const {
    const auto size = static_cast<double>(now.support());
    const auto dimension = static_cast<double>(problem_.atoms().dimension);
    return tuning::kFloat64Cost * size * size * (dimension + size) >
           (static_cast<double>(problem_.searched()) + tuning::kSearchOverheadAtoms) * dimension;
  }
  /// Whether the last round took in so many atoms that a new search is better than the last one's list.
  [[nodiscard]] bool is_far_off() const { return 2 * guess_.joined > first_size_; }
  [[nodiscard]] double highest_score(const Standing& now) const {
    return now.residual.norm() * problem_.atoms().longest;
  }
  [[nodiscard]] Precision precision() const { return guess_.coarse ? Precision::coarse : Precision::full; }
  [[nodiscard]] std::span<const Id> violators(const Standing& now, const Shortlist& shortlist) const {
    return shortlist.best_above(
        now.threshold + (guess_.coarse ? tuning::kCoarseEntry * now.threshold : now.tolerance), room(now));
  }

  [[nodiscard]] Aim next_aim(const Standing& now) const {
    if (now.list == List::none) return Aim::estimate;
    if (now.list == List::nearest)
      return now.threshold < tuning::kWideCosine * highest_score(now) ? Aim::damped_estimate : Aim::estimate;
    const Aim last = now.inquiry.query.aim;
    return !guess_.offered_all && (last == Aim::damped_estimate || (last == Aim::estimate && is_far_off()))
               ? Aim::estimate
               : Aim::all;
  }

  /// After one round at full precision, all are.
  Round round(const Standing& now, std::span<const Id> entering, Precision wanted) {
    const double scale = std::max(now.target.length, problem_.atoms().longest);
    guess_.coarse = guess_.coarse && wanted == Precision::coarse &&
                    GramMatrix::has_coarse(problem_.atoms(), problem_.table) &&
                    now.threshold > tuning::kLeastCoarseThreshold * scale * scale;
    const bool stays_small =
        std::min(now.support() + std::ssize(entering), problem_.atoms().dimension) <= tuning::kCheapRefit &&
        problem_.model.l1_ratio() == 1;
    return {entering, precision(),
            stays_small
                ? Round::kAlways
                : std::max(tuning::kCheapRefit - now.support(), times(tuning::kRefitGrowth, now.support()))};
  }

  [[nodiscard]] bool should_offer_all(const Standing& now) const {
    return problem_.model.solver.active_limit == 0 && !guess_.offered_all &&
           now.support() > tuning::kLeastSupportToOfferAll &&
           2 * (now.support() + room(now)) >= problem_.searched();
  }
  Round offer_all(const Standing& now) {
    guess_.offered_all = true;
    everything_.clear();
    std::ranges::copy_if(problem_.index.ids(), std::back_inserter(everything_), [&](Id atom) {
      return atom != now.target.atom && !std::ranges::binary_search(now.solution.atoms, atom);
    });
    guess_.coarse = false;
    guess_.list_is_spent = true;
    return {everything_};
  }

  std::optional<Round> on_estimates(const Standing& now, Shortlist& shortlist) {
    const bool damped = now.inquiry.query.aim == Aim::damped_estimate;
    if (damped && now.rounds_on_list == 0) {  // its order foresees the next residual better than the scores do
      shortlist.pick_by_guesses(now.solution.atoms, 0);
      return round(now, shortlist.best_above(0, room(now)), Precision::coarse);
    }
    const int measured_rounds = now.rounds_on_list - (damped ? 1 : 0);
    if (guess_.list_is_spent || measured_rounds == (damped ? 1 : tuning::kMostRoundsOnEstimates) ||
        (measured_rounds > 0 && rounds_are_dear(now)))
      return std::nullopt;
    shortlist.pick_by_guesses(now.solution.atoms, now.edge,
                              measured_rounds == 0 ? HUGE_VAL : tuning::kLikelyDrift * now.last_move);
    shortlist.measure(precision());
    if (const auto entering = violators(now, shortlist); !entering.empty())
      return round(now, entering, Precision::coarse);
    guess_.joined = 0;
    return std::nullopt;
  }

  std::optional<Round> on_certain_hits(const Standing& now, Shortlist& shortlist) {
    const bool fresh = now.rounds_on_list == 0;
    if (!fresh &&
        (guess_.list_is_spent || now.inquiry.query.floor == now.edge || is_far_off() || rounds_are_dear(now)))
      return std::nullopt;
    if (fresh && !now.measured && abilities_.sharp) {  // measuring would not change the choice
      shortlist.pick_by_guesses(now.solution.atoms, now.threshold);
      if (shortlist.picked() > tuning::kFewAtoms)
        return round(now, shortlist.best_above(now.threshold, room(now)), Precision::coarse);
    }
    if (!now.measured) {
      const bool covers = now.reach() <= now.edge;
      covers ? shortlist.pick_by_bounds(now.solution.atoms, now.edge, now.moved)
             : shortlist.pick_by_guesses(now.solution.atoms, now.edge,
                                         fresh ? 0 : tuning::kLikelyDrift * now.last_move);
      shortlist.measure(precision());
    }
    const auto entering = violators(now, shortlist);
    if (entering.empty() && now.exact) {
      if (fresh) guess_.widening *= tuning::kWidening;  // the error margin held more atoms than the list
      return std::nullopt;
    }
    // Where a search costs less than an exact round, rounds stay coarse until one could be the last.
    const bool stays_coarse =
        searches_are_cheap_ && guess_.coarse && !fresh && now.reach() > tuning::kFineFloor * now.threshold;
    if (stays_coarse && entering.empty()) return std::nullopt;
    const bool many = std::ssize(entering) > tuning::kFewAtoms && (fresh || guess_.joined > 0);
    return round(now, entering, stays_coarse || many ? Precision::coarse : Precision::full);
  }

  /// About the target at hand.
  struct Guess {
    bool coarse = true;
    bool crowded = false;  // nearly all of the last round's new atoms stayed
    bool offered_all = false;
    bool list_is_spent = false;
    Index joined = 0;  // in the last round; 0 if the list then held no more
    Index widening = 1;
  };

  const Problem& problem_;
  SearchIndex::Abilities abilities_;
  bool searches_are_cheap_;
  Index first_size_;
  Guess guess_;
  std::vector<Id> everything_;
};

}  // namespace

std::unique_ptr<Policy> make_tuned_policy(const Problem& problem) { return std::make_unique<TunedPolicy>(problem); }

}  // namespace ensc
