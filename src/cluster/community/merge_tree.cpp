#include "cluster/community/merge_tree.hpp"

#include <queue>
#include <set>

#include "base/sampling.hpp"

namespace ensc {
namespace {

/// Any two groups count as linked by this much, so that the smallest of the separate ones merge first.
constexpr double kFaintLink = 1e-6;
/// Every group counts as losing this much, so that a large separate group is more convincing than a small one.
constexpr double kLeastLeak = 0.1;

/// The groups of a graph's vertices while they merge.
class MergingGroups {
 public:
  struct Partner {
    Id group = -1;
    double weight = 0;
    double pull = 0;
  };

  MergingGroups(const SmallGraph& graph, std::vector<Id> walls)
      : volumes_(graph.volumes),
        walls_(std::move(walls)),
        into_(first_ids(graph.vertices())),
        links_(graph.vertices()),
        sums_(graph.vertices()) {
    for (Id group = 0; group < graph.vertices(); ++group) {
      by_volume_.insert(key_of(group));
      for (Index entry = graph.weights.offsets[group]; entry < graph.weights.offsets[group + 1]; ++entry)
        links_[group].emplace_back(graph.weights.indices[entry], graph.weights.values[entry]);
    }
  }

  [[nodiscard]] bool remains(Id group) const { return into_[group] == group; }
  [[nodiscard]] double volume(Id group) const { return volumes_[group]; }

  /// Its pull never rises as other groups merge.
  Partner best_partner(Id group) {
    for (auto [other, weight] : std::exchange(links_[group], {})) {
      while (!remains(other)) other = into_[other] = into_[into_[other]];
      if (other != group) sums_.add(other, weight);
    }
    Partner best;
    const auto offer = [&](Id other) {
      const double pull = (sums_[other] + kFaintLink) / (volumes_[group] * volumes_[other]);
      if (walls_[other] == walls_[group] && pull > best.pull) best = {other, sums_[other], pull};
    };
    for (const Id other : sums_.labels()) {
      links_[group].emplace_back(other, sums_[other]);
      offer(other);
    }
    auto smallest = by_volume_.lower_bound({walls_[group], 0, 0});
    if (*smallest == key_of(group)) ++smallest;
    if (smallest != by_volume_.end()) offer(std::get<2>(*smallest));
    sums_.clear();
    return best;
  }

  void merge(Id kept, Id gone) {
    for (const Id group : {kept, gone}) by_volume_.erase(key_of(group));
    volumes_[kept] += volumes_[gone];
    by_volume_.insert(key_of(kept));
    into_[gone] = kept;
    std::ranges::copy(std::exchange(links_[gone], {}), std::back_inserter(links_[kept]));
  }

 private:
  using Key = std::tuple<Id, double, Id>;
  [[nodiscard]] Key key_of(Id group) const { return {walls_[group], volumes_[group], group}; }

  std::vector<double> volumes_;
  std::vector<Id> walls_;
  std::vector<Id> into_;
  std::vector<std::vector<std::pair<Id, double>>> links_;
  std::set<Key> by_volume_;
  WeightsByLabel sums_;
};

}  // namespace

MergeTree::MergeTree(const SmallGraph& graph, Communities leaves, double tiny, std::span<const Id> walls)
    : leaves_(std::move(leaves)), between_(graph.contracted(leaves_.labels, leaves_.count)) {
  std::vector<Id> leaf_walls(leaves_.count);
  for (std::size_t vertex = 0; vertex < walls.size(); ++vertex) leaf_walls[leaves_.labels[vertex]] = walls[vertex];
  MergingGroups groups(between_, std::move(leaf_walls));
  // Urgency only falls, so an entry is an upper bound, which is corrected when it comes first.
  using Urgency = std::tuple<bool, double, Id>;
  std::priority_queue<Urgency> queue;
  for (Id leaf = 0; leaf < leaves_.count; ++leaf) queue.emplace(true, 0, leaf);
  while (!queue.empty()) {
    const Id group = std::get<2>(queue.top());
    queue.pop();
    if (!groups.remains(group)) continue;
    const MergingGroups::Partner partner = groups.best_partner(group);
    if (partner.group < 0) continue;
    const bool is_tiny = groups.volume(group) < tiny;
    const Urgency urgency{is_tiny, is_tiny ? -groups.volume(group) : partner.pull, group};
    if (!queue.empty() && urgency < queue.top()) {
      queue.push(urgency);
      continue;
    }
    merges_.push_back({partner.group, group, partner.weight});
    groups.merge(partner.group, group);
    queue.emplace(true, 0, partner.group);
  }
}

std::vector<Id> MergeTree::at(Index count) const {
  std::vector<Id> into = first_ids(leaves_.count);
  for (Index step = std::min(leaves_.count - count, std::ssize(merges_)) - 1; step >= 0; --step)
    into[merges_[step].gone] = into[merges_[step].kept];
  std::vector<Id> labels = leaves_.labels;
  for (Id& label : labels) label = into[label];
  renumber(labels);
  return labels;
}

std::vector<double> MergeTree::gaps(Index most) const {
  std::vector<double> volumes = between_.volumes;
  std::vector<double> lost;
  for (Index leaf = 0; leaf < leaves_.count; ++leaf)
    lost.push_back(
        std::accumulate(between_.weights.values_of(leaf).begin(), between_.weights.values_of(leaf).end(), 0.0));
  const auto leak_of = [&](Id group) { return std::min((lost[group] + kLeastLeak) / volumes[group], 1.0); };
  std::multiset<double, std::greater<>> leaks;
  for (Id leaf = 0; leaf < leaves_.count; ++leaf) leaks.insert(leak_of(leaf));
  std::vector<double> gaps(most + 1, 1);
  for (const auto& [kept, gone, weight] : merges_) {
    const double before = *leaks.begin();
    for (const Id group : {kept, gone}) leaks.erase(leaks.find(leak_of(group)));
    lost[kept] += lost[gone] - 2 * weight;
    volumes[kept] += volumes[gone];
    leaks.insert(leak_of(kept));
    const Index count = std::ssize(leaks);
    if (count < 2 || count > most) continue;
    // Among many groups, a few leak by chance. Once there is a step at all, the worst twentieth does not count.
    gaps[count] = before / *std::next(leaks.begin(), before > 2 * *leaks.begin() ? count / 20 : 0);
  }
  return gaps;
}

}  // namespace ensc
