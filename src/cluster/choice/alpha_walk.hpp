#pragma once

#include <map>

#include "base/bit_set.hpp"
#include "cluster/choice/rules.hpp"
#include "cluster/choice/walk_plan.hpp"
#include "cluster/community/volume_graph.hpp"

namespace ensc {

/// One model's solve.
struct Solve {
  std::vector<Solution> solutions;  ///< of this rank's slots
  BitSet linked;                    ///< for all slots: has a coefficient, or lends one
  double mean_support = 0;
  bool is_finished = false;
};

/// The solves of a plan, and their graphs. Each is solved when first asked for, starting from the last before it.
/// All calls are collective.
class AlphaWalk {
 public:
  using Steps = std::vector<std::size_t>;

  /// `solved` takes the place of the solve.
  AlphaWalk(Job& job, const Slots& points, const ClusterOptions& options, const Coefficients* solved,
            std::string variant);
  /// The same models, for the same points with more of them as copies.
  AlphaWalk(const AlphaWalk& whole, const Slots& fewer);

  [[nodiscard]] const Slots& points() const { return points_; }
  [[nodiscard]] std::size_t size() const { return plan_.models.size(); }
  [[nodiscard]] const Model& model(std::size_t step) const { return plan_.models[step]; }
  [[nodiscard]] std::string name(std::size_t step) const;
  Solve& solve(std::size_t step);
  /// Makes a step's solve fit to be the result of the search that the user asked for. Returns whether that took a
  /// new solve.
  bool finish(std::size_t step, Search search);
  /// Calls `visit` with each step in turn, for its least misfit, until it gives nothing or the rules end the walk.
  void walk(const std::function<std::optional<double>(std::size_t)>& visit);
  /// The last of the usual steps whose rows a sample shows to be sparse.
  std::size_t last_sparse_step();
  /// The solves so far whose rows are sparse, or else the first.
  [[nodiscard]] Steps sparse_steps() const;

  /// The sum of the steps' graphs.
  Graph graph(const Steps& steps, Affinity affinity, double last_weight = 1);
  /// Counts copies as weight.
  [[nodiscard]] VolumeGraph weighted(Graph graph) const;

 private:
  [[nodiscard]] Solve summarise(std::vector<Solution> solutions) const;

  Job& job_;
  const Slots& points_;
  const Coefficients* solved_;
  Solver prepared_;
  WalkPlan plan_;
  std::string variant_;  // see Workload
  std::map<std::size_t, Solve> solves_;
  std::optional<std::pair<std::size_t, Graph>> judge_;  // one step's graph of that kind, which is asked for most
};

}  // namespace ensc
