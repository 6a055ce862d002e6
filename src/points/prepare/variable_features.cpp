#include "points/prepare/variable_features.hpp"

#include "base/sampling.hpp"

namespace ensc {

Vector normalised_dispersions(const Moments& counts, Index points) {
  constexpr Index bins = 20;
  const Eigen::ArrayXd levels = counts.means.array().log1p();
  const double unbiased = static_cast<double>(points) / std::max(static_cast<double>(points) - 1, 1.0);
  const Eigen::ArrayXd dispersions =
      (unbiased * counts.deviations.array().square() / counts.means.array().max(1e-12)).log();
  const double lowest = levels.minCoeff();
  const double width = std::max(levels.maxCoeff() - lowest, 1e-300) / bins;
  std::array<std::vector<Id>, bins> members;
  for (Id feature = 0; feature < levels.size(); ++feature) {
    if (std::isfinite(dispersions[feature]))
      members[std::clamp<Index>(std::lround(std::ceil((levels[feature] - lowest) / width)) - 1, 0, bins - 1)]
          .push_back(feature);
  }
  Vector scores = Vector::Constant(levels.size(), -HUGE_VAL);
  for (const std::vector<Id>& bin : members) {
    if (bin.empty()) continue;
    const Eigen::ArrayXd apart = dispersions(bin) - dispersions(bin).mean();
    const double spread =
        std::max(std::sqrt(apart.square().sum() / std::max(static_cast<double>(bin.size()) - 1, 1.0)), 1e-300);
    scores(bin) = bin.size() == 1 ? Vector::Ones(1).eval() : (apart / spread).matrix().eval();
  }
  return scores;
}

std::vector<Id> top_features(const Vector& scores, Index count) {
  std::vector<Id> order = first_ids(scores.size());
  std::erase_if(order, [&](Id feature) { return scores[feature] == -HUGE_VAL; });
  std::ranges::stable_sort(order, std::greater(), [&](Id feature) { return scores[feature]; });
  order.resize(std::min(std::ssize(order), count));
  std::ranges::sort(order);
  return order;
}

}  // namespace ensc
