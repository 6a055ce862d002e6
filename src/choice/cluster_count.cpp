#include "choice/cluster_count.hpp"

#include "choice/graph_cut.hpp"
#include "choice/strays.hpp"
#include "job/open_points.hpp"

namespace ensc {
namespace {

double gap_between(double last_inside, double first_outside) {
  const double above = std::sqrt(1 - first_outside);
  const double gap = above - std::sqrt(1 - last_inside);
  return gap * std::pow(gap / (above + 1e-3), 2);
}

std::vector<double> top_eigenvalues(Job& job, const PointSet& points, const Solve& solve, Affinity affinity,
                                    Index count, std::uint64_t seed) {
  job.clock.enter("affinity");
  const Graph graph = points.graph_of(solve.solutions, affinity);
  job.clock.enter("eigenvectors");
  const Vector values =
      rough_spectrum(graph, std::max(stray_size(points.partition().rows(), count), 4.0), count, seed);
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<CountEvidence> weigh_cluster_counts(Job& job, const PointSet& points, const ClusterOptions& options,
                                                AlphaWalk& walk, Memo& memo) {
  const Index slots = points.partition().rows();
  const auto most =
      std::min<Index>({options.max_clusters, options.eigenvectors.value_or(options.max_clusters), slots / 3});
  if (most < 2) {
    job.comm.warn(Note::Topic::unclear_count,
                  fmt::format("{} distinct points{} are too few to estimate k, so it is 1; give `clusters`", slots,
                              options.eigenvectors == 1 ? " and one eigenvector" : ""));
    return {{1, 0}};
  }
  const std::vector<Affinity> affinities =
      options.affinity ? std::vector{*options.affinity}
                       : std::vector<Affinity>{{Affinity::Kind::top, 10}, {Affinity::Kind::top, 5}};
  std::vector<CountEvidence> evidence;
  for (int clusters = 2; clusters <= most; ++clusters) evidence.push_back({clusters, 0});
  walk.walk([&](const std::shared_ptr<Solve>& solve) {
    std::vector<double> gaps(evidence.size());
    for (const Affinity affinity : affinities) {
      const auto& values =
          memo.recall(fmt::format("eigenvalues, {}, {}", describe(solve->model), affinity.name()),
                      [&] { return top_eigenvalues(job, points, *solve, affinity, most + 1, options.seed); });
      for (std::size_t k = 2; k < std::min(values.size(), gaps.size() + 2); ++k)
        gaps[k - 2] += gap_between(values[k - 1], values[k]) / static_cast<double>(affinities.size());
    }
    for (std::size_t i = 0; i < gaps.size(); ++i) evidence[i].score = std::max(evidence[i].score, gaps[i]);
    const auto widest = std::ranges::max_element(gaps);
    job.comm.note(fmt::format("{}: the widest eigenvalue gap, {:.2g}, is at k = {}", describe(solve->model),
                              *widest, evidence[widest - gaps.begin()].clusters));
    return std::log(*widest + 1e-9);
  });
  // With no gap anywhere, there are more components than the limit.
  std::ranges::sort(evidence, std::greater(),
                    [](const CountEvidence& count) { return std::pair(count.score, count.clusters); });
  std::string runners_up;
  for (std::size_t i = 1; i < std::min<std::size_t>(evidence.size(), 5); ++i)
    runners_up += fmt::format(" {} ({:.2g})", evidence[i].clusters, evidence[i].score);
  job.comm.note(fmt::format("estimated k = {} (gap {:.2g}); runners-up:{}", evidence[0].clusters, evidence[0].score,
                            runners_up.empty() ? " none" : runners_up));
  if (evidence[0].score < 1e-4 || (evidence.size() > 1 && evidence[0].score < 3 * evidence[1].score)) {
    job.comm.warn(Note::Topic::unclear_count,
                  "no number of clusters stands out; try the runners-up, or a larger `max_clusters`");
  }
  return evidence;
}

}  // namespace ensc
