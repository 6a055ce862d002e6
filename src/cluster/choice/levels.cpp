#include "cluster/choice/levels.hpp"

#include "base/sampling.hpp"
#include "cluster/choice/labels.hpp"

namespace ensc {
namespace {

constexpr double kLevelStep = 1.4;
/// The finest level has up to so many clusters, or so many times those of the labels, with so many points in each.
constexpr Index kUsualFinest = 200;
constexpr Index kFinestFactor = 4;
constexpr Index kLeastLevelSize = 6;

}  // namespace

std::vector<Level> find_levels(const VolumeGraph& graph, const Level& own, const Rules& rules, std::uint64_t seed) {
  const Communicator& comm = graph.graph().comm();
  const Index finest =
      std::min(std::ssize(own.labels) / kLeastLevelSize, std::max(kUsualFinest, kFinestFactor * own.clusters));
  const CoarseGraph coarse(graph, std::max<Index>(finest, own.clusters), own.labels);
  // The vertices without a label are left out of the cuts.
  std::vector<Id> kept = first_ids(coarse.graph().vertices());
  Communities groups{{}, own.clusters};
  for (Id& vertex : kept) {
    const Id label = coarse.walls()[vertex];
    vertex = label < 0 ? -1 : static_cast<Id>(groups.labels.size());
    if (label >= 0) groups.labels.push_back(label);
  }
  const SmallGraph small = coarse.graph().contracted(kept, std::ssize(groups.labels));
  const auto level_of = [&](int count, const std::vector<Id>& labels) {
    std::vector<Id> all = kept;
    for (Id& vertex : all) vertex = vertex < 0 ? -1 : labels[vertex];
    return Level{count, comm.gather(coarse.project(all))};
  };
  std::vector<Level> levels{own};
  const MergeTree tree(small, groups, 0);
  for (int count = own.clusters; count > 2;) {
    count = static_cast<int>(std::lround(count / kLevelStep));
    levels.insert(levels.begin(), level_of(count, tree.at(count)));
  }
  std::vector<Id> labels = std::move(groups.labels);
  for (int count = own.clusters;;) {
    count = std::max(count + 1, static_cast<int>(std::lround(count * kLevelStep)));
    if (count > std::min(finest, small.vertices())) return levels;
    comm.together([&] { labels = cut_by_merging(small, count_wanted(rules, count, seed), labels); });
    levels.push_back(level_of(count, labels));
  }
}

}  // namespace ensc
