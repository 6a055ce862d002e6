#pragma once

#include "core/point_source.hpp"
#include "pipeline/point_set.hpp"

namespace ensc {

/// Self-expression: each point's coefficients over the others.
Coefficients solve_points(Job& job, const PointSource& source, const SolveOptions& options);

/// Without clusters to judge by, alpha cannot be chosen.
Model with_default_alpha(Model model);

struct PointsWanted {
  double bytes_per_point = 0;            ///< that each rank will need after the solve
  std::string settings;                  ///< that the journal is tied to
  const Coefficients* solved = nullptr;  ///< an earlier solve, whose preprocessing to use; refused if of other data
};

/// Loads the points of a self-expression job, and opens its journal.
PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted);

/// Describes the settings that decide a model's solutions.
std::string describe(const Model& model, bool self_expression = true);
std::string describe(const SolveOptions& options);
std::string describe(const ClusterOptions& options);

/// Collective. Loads points as an earlier solve did, and refuses them if they are not the same.
Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          MemoryNeed other_need);

}  // namespace ensc
