#include "cluster/choice/cluster_count.hpp"

#include "base/random.hpp"
#include "cluster/choice/rules.hpp"
#include "cluster/community/coarse_graph.hpp"
#include "cluster/community/resolution.hpp"
#include "cluster/spectral/strays.hpp"

namespace ensc {
namespace {

double resolution_of(Index rung) { return rules::kLeastResolution * std::exp2(static_cast<double>(rung) / 2); }

/// Of the communities that are no strays. It is 1 if one holds nearly everything.
Index count_clusters(const SmallGraph& graph, const Communities& communities, Index points) {
  constexpr double least_entropy = 0.5;
  const std::vector<double> shares = volume_shares(graph, communities);
  double entropy = 0;
  for (const double share : shares) entropy -= share * std::log(share);
  if (entropy < least_entropy) return 1;
  const double least = stray_size(points, std::lround(std::exp(entropy))) / static_cast<double>(points);
  return std::ranges::count_if(shares, [&](double share) { return share >= least; });
}

}  // namespace

ClusterCount weigh_cluster_counts(const VolumeGraph& graph, Index most, std::uint64_t seed) {
  const Communicator& comm = graph.graph().comm();
  const CoarseGraph coarsened(graph, most);
  const SmallGraph& coarse = coarsened.graph();
  if (coarse.vertices() == 0) return {};
  const auto climbs = comm.compute_each<Id>(2 * rules::kRungs, [&](Index run) {
    return find_communities(coarse, resolution_of(run / 2), Random(seed, run % 2).bits()).labels;
  });
  const auto communities = [&](Index rung, Index climb) {
    const std::vector<Id>& labels = climbs[2 * rung + climb];
    return Communities{labels, 1 + std::ranges::max(labels)};
  };
  struct Rung {
    double score;
    double persistence;
    Index clusters;
  };
  std::vector<Rung> rungs;
  for (Index rung = 1; rung + 1 < rules::kRungs; ++rung) {
    const Communities here = communities(rung, 0);
    const Index clusters = count_clusters(coarse, here, graph.graph().partition().rows());
    const double quality = modularity(coarse, here);
    if (clusters < 2 || (clusters > most && !rungs.empty() && quality < rules::kLeastModularityPastLimit)) continue;
    const double persistence = agreement(coarse, communities(rung - 1, 0), communities(rung + 1, 1));
    if (!rules::stands_out(persistence, quality)) continue;
    rungs.push_back({rules::rung_score(persistence, quality, resolution_of(rung)), persistence, clusters});
  }
  comm.broadcast(rungs);  // ranks act on them, so they must agree to the bit
  if (rungs.empty()) return {};
  std::ranges::stable_sort(rungs, std::greater(), &Rung::score);
  ClusterCount count{{}, rungs[0].persistence, rungs[0].clusters > most};
  for (const Rung& rung : rungs) {
    const auto clusters = static_cast<int>(std::min(rung.clusters, most));
    if (std::ranges::count(count.evidence, clusters, &CountEvidence::clusters) == 0)
      count.evidence.push_back({clusters, rung.score});
  }
  return count;
}

}  // namespace ensc
