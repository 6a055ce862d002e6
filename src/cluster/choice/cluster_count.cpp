#include "cluster/choice/cluster_count.hpp"

#include "base/sampling.hpp"
#include "cluster/choice/labels.hpp"
#include "cluster/community/consensus.hpp"

namespace ensc {
namespace {

/// Each view offers its largest gaps, if they are at least this wide.
constexpr Index kGapsPerView = 3;
constexpr double kFaintGap = 2;
/// Between the counts that are tried, and between those that differ clearly.
constexpr double kCountStep = 1.19;
constexpr double kClearlyOther = 1.3;
constexpr Index kLeastCountedSize = 6;
/// The power to which modularity and likeness are raised, so that a clear peak outweighs its many neighbours.
constexpr int kSharpness = 4;
/// Keeps a belief positive and finite.
constexpr double kLeastDoubt = 0.02;

std::optional<int> count_plain_groups(const Evidence& evidence, Index most) {
  struct Gap {
    double of_all_views;
    double width;
    int count;
    const Separation* separation;
  };
  std::vector<Gap> found;
  for (const SolvedView& solve : evidence.solves) {
    const std::vector<double>& gaps = solve.separation.gaps;
    std::vector<Id> counts = first_ids(most + 1);
    std::ranges::stable_sort(counts, std::greater(), [&](Id count) { return gaps[count]; });
    for (const Id count : std::span(counts).first(kGapsPerView)) {
      double product = 1;
      for (const SolvedView& other : evidence.solves) product *= other.separation.gaps[count];
      if (gaps[count] >= kFaintGap) found.push_back({product, gaps[count], count, &solve.separation});
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Gap& gap) { return std::pair(gap.of_all_views, gap.width); });
  for (const Gap& gap : found) {
    const Labelling labels = gap.separation->groups(gap.count);
    if (gap.width >= evidence.rules.clean_gap ? are_even(evidence, labels, gap.count)
                                              : as_clean_union(evidence, labels, gap.count).has_value())
      return gap.count;
  }
  return std::nullopt;
}

/// The consensus at one count, and how far to believe in it.
struct Guess {
  int count = 0;
  Labelling labels;
  double belief = 0;
};

Guess guess_at(const Evidence& evidence, const VolumeGraph& own_graph, int count) {
  const Communicator& comm = evidence.comm();
  const std::vector<Labelling> cuts =
      cut_voters(evidence, std::array{count_wanted(evidence.rules, count, evidence.options.seed)}, true);
  const double pairs = real(std::ssize(cuts) * (std::ssize(cuts) - 1) / 2);
  double agreement = 0;
  for (std::size_t one = 0; one < cuts.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other)
      agreement += adjusted_rand_of(comm, cuts[one], cuts[other], count) / pairs;
  }
  Labelling labels = find_consensus(comm, std::vector<OwnLabels>(cuts.begin(), cuts.end()), count, 2);
  const double modularity = std::max(own_graph.modularity(comm.gather(labels), count), kLeastDoubt);
  return {count, std::move(labels),
          std::pow(modularity, kSharpness) *
              std::sqrt(std::max(agreement, kLeastDoubt) / (1 + kLeastDoubt - agreement))};
}

}  // namespace

ClusterCount count_clusters(const Evidence& evidence, Index most) {
  if (const std::optional<int> count = count_plain_groups(evidence, most)) return {{{*count, 1}}};
  if (evidence.is_even) return {{{1, 0}}};
  most = std::clamp<Index>(evidence.slots.partition().rows() / kLeastCountedSize, 2, most);
  const VolumeGraph own_graph = weighted_graph(evidence.slots, {{evidence.solves[0].links}});
  std::vector<Guess> guesses;
  ClusterCount found;
  double beliefs = 0;
  for (int count = 2; count <= most;
       count = std::max(count + 1, static_cast<int>(std::lround(count * kCountStep)))) {
    Guess guess = guess_at(evidence, own_graph, count);
    double score = guess.belief;
    for (std::size_t i = 0; i < guesses.size(); ++i) {
      const double alike =
          std::pow(adjusted_rand_of(evidence.comm(), guesses[i].labels, guess.labels, count), kSharpness);
      found.evidence[i].score += alike * guess.belief;
      score += alike * guesses[i].belief;
    }
    beliefs += guess.belief;
    found.evidence.push_back({count, score});
    guesses.push_back(std::move(guess));
  }
  for (CountEvidence& each : found.evidence) each.score /= beliefs;
  const CountEvidence best = std::ranges::max(found.evidence, {}, &CountEvidence::score);
  for (const auto [count, score] : found.evidence) {
    if (score > evidence.rules.as_good * best.score &&
        std::max(count, best.clusters) > kClearlyOther * std::min(count, best.clusters))
      found.as_good.push_back(count);
  }
  std::ranges::stable_sort(found.evidence, std::greater(), &CountEvidence::score);
  return found;
}

}  // namespace ensc
