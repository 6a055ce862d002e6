#include "choice/selection.hpp"

#include "choice/cluster_count.hpp"
#include "job/open_points.hpp"
#include "subspaces/misfit.hpp"

namespace ensc {
namespace {

/// Misfits within about 0.1% differ only in where borders run. A larger alpha places those by subspace, and a
/// smaller one by mere nearness, so the larger wins such ties.
constexpr double kAlphaBonus = 5e-4;

class Selector {
 public:
  Selector(Job& job, const PointSet& points, const ClusterOptions& options, AlphaWalk& walk, Memo& memo)
      : job_(job), points_(points), options_(options), walk_(walk), memo_(memo) {
    const int clusters = *options.clusters;
    widths_ = options.eigenvectors ? std::vector{*options.eigenvectors}
                                   : std::vector{clusters, clusters + 1, GraphCutter::most_eigenvectors(clusters)};
    std::erase_if(widths_, [&](int width) { return width > points.partition().rows(); });
  }

  Selection run() {
    walk_.walk([&](const std::shared_ptr<Solve>& solve) {
      links_any_ = links_any_ || solve->mean_support > 0;
      double least = HUGE_VAL;
      for (const Affinity affinity : candidate_affinities(options_, solve->mean_support))
        least = std::min(least, try_graph(solve, affinity));
      return -std::log(least);
    });
    if (!best_.solve) {
      const char* const hint = options_.model.gamma ? ", or a larger `gamma`" : "";
      if (!links_any_) {
        refuse(
            "no point helps to express another, so there is nothing to cluster by; give points that are not all "
            "on one line or at right angles to each other{}",
            hint);
      }
      refuse("the coefficients link fewer points than the {} clusters asked for; give a smaller `clusters`{}",
             *options_.clusters, hint);
    }
    const Candidate& chosen = best_.candidates[best_.chosen];
    if (best_.candidates.size() > 1)
      job_.comm.note(
          fmt::format("chose {} from {} candidates", name_of(*best_.solve, chosen), best_.candidates.size()));
    if (!best_.graph) {  // its score came from the journal
      best_.graph = build_graph(*best_.solve, chosen.affinity);
      best_.cut = *GraphCutter(job_, points_, *best_.graph, best_.solve->linked, options_).cut(chosen.eigenvectors);
    }
    return std::move(best_);
  }

 private:
  static std::string name_of(const Solve& solve, const Candidate& candidate) {
    return fmt::format("{}, affinity {}, eigenvectors {}", describe(solve.model), candidate.affinity.name(),
                       candidate.eigenvectors);
  }

  [[nodiscard]] bool has_choice() const {
    return !options_.affinity || widths_.size() > 1 || AlphaWalk::models(options_.model).size() > 1;
  }

  [[nodiscard]] std::shared_ptr<const Graph> build_graph(const Solve& solve, Affinity affinity) const {
    job_.clock.enter("affinity");
    return std::make_shared<Graph>(points_.graph_of(solve.solutions, affinity));
  }

  /// Returns the least misfit among the graph's candidates.
  double try_graph(const std::shared_ptr<Solve>& solve, Affinity affinity) {
    std::shared_ptr<const Graph> graph;
    std::optional<GraphCutter> cutter;
    double least = HUGE_VAL;
    std::string line;
    for (const int width : widths_) {
      Candidate candidate{solve->model.alpha.value_or(0), affinity, *options_.clusters, width};
      std::optional<Cut> cut;
      const auto& misfit = memo_.recall(name_of(*solve, candidate), [&]() -> std::vector<double> {
        if (!graph)
          cutter.emplace(job_, points_, *(graph = build_graph(*solve, affinity)), solve->linked, options_);
        cut = cutter->cut(width);
        if (!cut) return {};
        if (!has_choice()) return {NAN};
        job_.clock.enter("subspaces");
        return {subspace_misfit(job_.comm, points_.atoms(), points_.ids(), cut->labels, candidate.clusters)};
      });
      if (misfit.empty()) continue;
      candidate.misfit = misfit[0];
      candidate.score = kAlphaBonus * std::log(std::max(candidate.alpha, 1.0)) - std::log(candidate.misfit);
      least = std::min(least, candidate.misfit);
      line += fmt::format(" {:.4f} ({})", candidate.score, width);
      best_.candidates.push_back(candidate);
      // Differences of rounding go to the earlier candidate.
      if (best_.solve && candidate.score <= best_.candidates[best_.chosen].score + 1e-6) continue;
      best_.chosen = std::ssize(best_.candidates) - 1;
      best_.solve = solve;
      best_.graph = cut ? graph : nullptr;
      best_.cut = std::move(cut).value_or(Cut());
    }
    if (!line.empty() && has_choice())
      job_.comm.note(
          fmt::format("{}, affinity {}: score (eigenvectors){}", describe(solve->model), affinity.name(), line));
    return least;
  }

  Job& job_;
  const PointSet& points_;
  const ClusterOptions& options_;
  AlphaWalk& walk_;
  Memo& memo_;
  std::vector<int> widths_;
  bool links_any_ = false;
  Selection best_;
};

}  // namespace

MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points) {
  const int clusters = options.clusters.value_or(options.max_clusters);
  return budget::graph_cut(comm, points,
                           std::max(GraphCutter::most_eigenvectors(clusters), options.eigenvectors.value_or(0)));
}

std::vector<Affinity> candidate_affinities(const ClusterOptions& options, double mean_support) {
  using Kind = Affinity::Kind;
  if (options.affinity) return {*options.affinity};
  // The cost of sym grows with the support, and that of knn with its square.
  if (mean_support > 300) return {{Kind::top, 50}, {Kind::top, 5}, {Kind::top, 3}};
  return {{Kind::sym, 0}, {Kind::top, 5}, {Kind::top, 3}, {Kind::knn, 10}};
}

Selection select(Job& job, const PointSet& points, ClusterOptions options, const Coefficients* solved) {
  AlphaWalk walk(job, points, options.model, solved, !options.clusters);
  Memo memo(job);
  std::vector<CountEvidence> counts;
  if (!options.clusters) {
    counts = weigh_cluster_counts(job, points, options, walk, memo);
    options.clusters = counts[0].clusters;
  }
  Selection selection = Selector(job, points, options, walk, memo).run();
  selection.counts = std::move(counts);
  return selection;
}

}  // namespace ensc
