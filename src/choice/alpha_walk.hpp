#pragma once

#include "job/point_set.hpp"
#include "job/prepared_atoms.hpp"

namespace ensc {

/// One model's solve.
struct Solve {
  Model model;
  std::vector<Solution> solutions;  ///< of this rank's slots
  BitSet linked;                    ///< for all slots: has a coefficient, or lends one
  double mean_support = 0;
};

/// The solves that the automatic choice may look at: rising alphas, each started from the last, or just the one
/// model that the user fixed. All calls are collective.
class AlphaWalk {
 public:
  /// With `keep`, solves stay in memory for a second walk.
  AlphaWalk(Job& job, const PointSet& points, const Model& model, const Coefficients* solved, bool keep);

  /// The models in the order of the walk.
  static std::vector<Model> models(const Model& model);
  /// Whether supports have grown so dense that a larger alpha would only fit noise.
  static bool is_dense(double mean_support, double last_mean_support);

  /// Calls `score` for each solve in turn, until supports grow dense or the score, where more is better, stops
  /// rising.
  void walk(const std::function<double(const std::shared_ptr<Solve>&)>& score);

 private:
  std::shared_ptr<Solve> solve(std::size_t step);

  Job& job_;
  const PointSet& points_;
  const Coefficients* solved_;
  bool keep_;
  PreparedAtoms prepared_;
  std::vector<Model> models_;
  std::vector<std::shared_ptr<Solve>> solves_;
};

}  // namespace ensc
