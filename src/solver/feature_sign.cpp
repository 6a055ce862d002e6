#include "solver/support_factor.hpp"

namespace ensc {
namespace {

class FeatureSign {
 public:
  FeatureSign(const SmallProblem& problem, Vector& coefficients, SupportFactor& factor)
      : factor_(factor), current_(coefficients), signs_(coefficients.cwiseSign()) {
    factor_.reset(problem);
    std::vector<Id> support;
    for (Id i = 0; i < problem.size(); ++i) {
      if (current_[i] != 0) support.push_back(i);
    }
    // The smallest are the likeliest to leave, which is cheapest at the end of the factor.
    std::ranges::sort(support, std::greater(), [&](Id i) { return std::abs(current_[i]); });
    if (factor_.add(support, signs_)) return;
    // A start on dependent atoms is no use.
    factor_.reset(problem);
    current_.setZero();
  }

  /// Adds up to `most` violators, each the best given those before it. Returns how many.
  Index admit(Index most) {
    Index count = 0;
    for (; count < most; ++count) {
      const auto atom = static_cast<Id>(factor_.steepest_outsider());
      if (atom < 0) break;
      const bool dependent = factor_.spans(atom);
      if (dependent && count > 0) break;
      signs_[atom] = factor_.slopes()[atom] > 0 ? 1 : -1;
      factor_.add({&atom, 1}, signs_);
      if (dependent) return 1;
    }
    return count;
  }

  /// Moves towards the support's optimum, dropping each member that would change sign. Returns how many it dropped.
  Index descend() {
    for (Index dropped = 0;; ++dropped) {
      factor_.optimum(goal_);
      const auto& members = factor_.members();
      double step = 2;
      Index blocker = -1;
      for (Index place = std::ssize(members) - 1; place >= 0; --place) {
        const Id i = members[place];
        if (goal_[i] * signs_[i] > 0) continue;
        const double reach = current_[i] * signs_[i] <= 0 ? 0 : current_[i] / (current_[i] - goal_[i]);
        if (reach < step) {
          step = reach;
          blocker = place;
        }
      }
      if (blocker < 0) {
        current_ = goal_;
        return dropped;
      }
      current_ += step * (goal_ - current_);
      current_[members[blocker]] = 0;
      factor_.remove(blocker);
    }
  }

 private:
  SupportFactor& factor_;
  Vector& current_;
  Vector signs_;
  Vector goal_;
};

}  // namespace

void solve_by_feature_sign(const SmallProblem& problem, Vector& coefficients) {
  if (!problem.implicit && (coefficients.array() != 0).count() > 64 && try_block_pivoting(problem, coefficients))
    return;
  thread_local SupportFactor factor;
  FeatureSign search(problem, coefficients, factor);
  search.descend();
  // One atom at a time always makes progress. More are quicker while they stay.
  constexpr Index most = 8;
  Index at_once = 4;
  // Rounding can make the search cycle. ORGEN checks the result, so stopping early is safe.
  for (Index step = 0; step < 100 + 10 * problem.size(); ++step) {
    const Index admitted = search.admit(at_once);
    if (admitted == 0) return;
    const Index dropped = search.descend();
    at_once = dropped >= admitted ? std::max<Index>(at_once / 2, 1) : std::min(2 * at_once, most);
  }
}

}  // namespace ensc
