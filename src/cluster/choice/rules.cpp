#include "cluster/choice/rules.hpp"

#include <algorithm>

#include "cluster/spectral/graph_cut.hpp"

namespace ensc::rules {
namespace {

constexpr double kNoiseStability = 0.25;
constexpr double kFairStability = 0.6;
constexpr double kStrongStability = 0.85;

/// Supports that have grown so dense that a larger alpha would only fit noise.
bool is_dense(double support, double last_support) {
  return support > 32 && (support > 1.5 * last_support || (support > 100 && support > last_support));
}

}  // namespace

bool walks_on(std::span<const Step> steps) {
  if (steps.size() < 2) return true;
  const Step& now = steps.back();
  const Step& last = steps[steps.size() - 2];
  return !is_dense(now.mean_support, last.mean_support) &&
         (steps.size() < kUsualSteps || now.misfit < 0.98 * last.misfit);
}

std::vector<SpectralTrial> spectral_trials(const ClusterOptions& options, int clusters) {
  std::vector<SpectralTrial> trials{{{Affinity::Kind::top, 3}, {clusters, clusters + 1}},
                                    {{Affinity::Kind::top, 5}, {most_eigenvectors(clusters)}}};
  if (options.affinity) trials = {{*options.affinity, {clusters, clusters + 1, most_eigenvectors(clusters)}}};
  for (SpectralTrial& trial : trials) {
    if (options.eigenvectors) trial.eigenvectors = {*options.eigenvectors};
  }
  return trials;
}

std::vector<Affinity> community_affinities(const ClusterOptions& options) {
  if (options.eigenvectors) return {};
  return options.affinity ? std::vector{*options.affinity} : std::vector{kJudge, kBroad};
}

std::vector<double> scores(std::span<const Merits> candidates) {
  Vector total = Vector::Zero(std::ssize(candidates));
  // A spread under the least is rounding. Past the most, differences are so large that they should outweigh the
  // rest.
  const auto add = [&](double weight, double most_spread, auto merit) {
    constexpr double least_spread = 1e-4;
    Vector values(total.size());
    std::ranges::transform(candidates, values.begin(), merit);
    values.array() -= values.mean();
    total += weight * values / std::clamp(values.norm() / std::sqrt(values.size()), least_spread, most_spread);
  };
  add(-1.5, 0.02, [](const Merits& merits) { return std::log(merits.misfit); });
  add(2.5, 1, [](const Merits& merits) { return merits.modularity; });
  add(0.5, 1, [](const Merits& merits) { return merits.balance; });
  // A larger alpha places borders by subspace, and a smaller one by mere nearness.
  add(0.3, 10, [](const Merits& merits) { return std::log(std::max(merits.alpha, 1.0)); });
  // A cut of a sparser graph never saw some of the judge's edges, and loses modularity for that alone.
  constexpr double sparser_bonus = 1.5;
  for (Index i = 0; i < total.size(); ++i) {
    const Affinity affinity = candidates[i].affinity;
    total[i] += affinity.kind == kJudge.kind && affinity.count < kJudge.count ? sparser_bonus : 0;
  }
  return {total.begin(), total.end()};
}

double rung_score(double persistence, double modularity, double resolution) {
  constexpr double usual_resolution = 0.7;
  return persistence + modularity - 0.01 * std::pow(std::log2(resolution / usual_resolution), 2);
}

bool are_patches(double stability, std::optional<Index> even_dimension) {
  // Chance gaps cut a circle or a sphere in the same places under any settings.
  return even_dimension && (*even_dimension <= 3 || stability < kStrongStability);
}

Verdict verdict(double stability, std::optional<Index> even_dimension, double persistence) {
  if (std::isnan(stability)) return Verdict::not_assessed;
  if (are_patches(stability, even_dimension) || stability < kNoiseStability) return Verdict::no_structure;
  stability = std::fmin(stability, persistence);
  return stability < kFairStability     ? Verdict::weak
         : stability < kStrongStability ? Verdict::fair
                                        : Verdict::strong;
}

}  // namespace ensc::rules
