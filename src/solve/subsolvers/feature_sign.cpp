#include "base/small_sort.hpp"
#include "solve/subsolvers/support_factor.hpp"
#include "solve/subsolvers/tuning.hpp"

namespace ensc {
namespace {

class FeatureSign {
 public:
  FeatureSign(const SmallProblem& problem, Vector& coefficients, SupportFactor& factor)
      : factor_(factor), current_(coefficients) {
    factor_.reset(problem);
    std::vector<Id>& support = problem.memory.support;
    support.clear();
    for (Id i = 0; i < problem.size(); ++i) {
      if (current_[i] != 0) support.push_back(i);
    }
    // The smallest are the likeliest to leave, which is cheapest at the end of the factor.
    sort_by(support, [&](Id i) { return -static_cast<float>(std::abs(current_[i])); });
    if (factor_.add(support, current_)) return;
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
      factor_.add(atom, factor_.slopes()[atom] > 0 ? 1 : -1);
      spanned_ |= dependent;
      if (dependent) return 1;
    }
    return count;
  }

  /// Moves towards the support's optimum, dropping each member that would change sign. Returns how many it dropped.
  /// If `bold`, it first drops a few that have the wrong sign there at once, which is quicker but may raise the
  /// objective.
  Index descend(bool bold) {
    const auto& members = factor_.members();
    const Index before = std::ssize(members);
    while (true) {
      const auto goal = factor_.optimum();
      const Index count = std::ssize(members);
      double step = 1;
      Index blocker = -1;
      for (Index place = count - 1; place >= 0; --place) {
        const Id i = members[place];
        if (goal[i] * factor_.sign(i) > 0) continue;
        const double reach = current_[i] * factor_.sign(i) <= 0 ? 0 : current_[i] / (current_[i] - goal[i]);
        if (bold && !spanned_ && before - std::ssize(members) < tuning::kMostBoldDrops) {
          drop(place);
        } else if (blocker < 0 || reach < step) {
          step = reach;
          blocker = place;
        }
      }
      if (std::ssize(members) < count) continue;
      for (const Id i : members) current_[i] = blocker < 0 ? goal[i] : current_[i] + step * (goal[i] - current_[i]);
      if (blocker < 0) return before - count;
      drop(blocker);
    }
  }

 private:
  void drop(Index place) {
    current_[factor_.members()[place]] = 0;
    factor_.remove(place);
  }

  SupportFactor& factor_;
  Vector& current_;
  bool spanned_ = false;  // an atom has entered that the members spanned
};

}  // namespace

void solve_by_feature_sign(const SmallProblem& problem, Vector& coefficients) {
  FeatureSign search(problem, coefficients, problem.memory.factor);
  search.descend(true);
  Index at_once = tuning::kFirstAdmitted;  // one always makes progress, and more are quicker while they stay
  // Rounding can make the search cycle. ORGEN checks the result, so stopping early is safe.
  for (Index step = 0; step < 100 + 10 * problem.size(); ++step) {
    const Index admitted = search.admit(at_once);
    if (admitted == 0) return;
    const Index dropped = search.descend(step < tuning::kBoldSteps);  // later steps all lower the objective
    at_once = dropped >= admitted ? std::max<Index>(at_once / 2, 1) : std::min(2 * at_once, tuning::kMostAdmitted);
  }
}

}  // namespace ensc
