#pragma once

#include <map>

#include "choice/rules.hpp"
#include "community/volume_graph.hpp"
#include "job/point_set.hpp"
#include "job/prepared_atoms.hpp"

namespace ensc {

/// One model's solve.
struct Solve {
  std::vector<Solution> solutions;  ///< of this rank's slots
  BitSet linked;                    ///< for all slots: has a coefficient, or lends one
  double mean_support = 0;
};

/// The solves that the automatic choice may look at, and their graphs: rising alphas, or just the one model that
/// the user fixed. Each is solved when first asked for, starting from the last before it. All calls are collective.
class AlphaWalk {
 public:
  using Steps = std::vector<std::size_t>;

  /// `solved` takes the place of the solve. `purpose` tells these solves from others in progress reports and the
  /// journal.
  AlphaWalk(Job& job, const PointSet& points, const Model& model, const Coefficients* solved = nullptr,
            std::string purpose = "");

  /// The models in the order of the walk.
  static std::vector<Model> models(const Model& model);

  [[nodiscard]] const PointSet& points() const { return points_; }
  [[nodiscard]] std::size_t size() const { return models_.size(); }
  [[nodiscard]] const Model& model(std::size_t step) const { return models_[step]; }
  [[nodiscard]] std::string name(std::size_t step) const;
  Solve& solve(std::size_t step);
  /// Calls `visit` with each step in turn, for its least misfit, until it gives nothing or the rules end the walk.
  void walk(const std::function<std::optional<double>(std::size_t)>& visit);
  /// The solves so far whose rows are sparse, or else the first.
  [[nodiscard]] Steps sparse_steps() const;

  /// The sum of the steps' graphs.
  Graph graph(const Steps& steps, Affinity affinity);
  /// Counts copies as weight.
  [[nodiscard]] VolumeGraph weighted(Graph graph) const;

 private:
  Job& job_;
  const PointSet& points_;
  const Coefficients* solved_;
  std::string purpose_;
  PreparedAtoms prepared_;
  std::vector<Model> models_;
  std::map<std::size_t, Solve> solves_;
};

}  // namespace ensc
