#pragma once

#include "cluster/spectral/graph_cut.hpp"
#include "solve/orgen/solution.hpp"

namespace ensc {

/// The memory that the choice takes after the solve.
MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points);

/// The solve that a clustering records.
struct ChosenSolve {
  Model model;
  std::vector<Solution> solutions;  ///< of this rank's slots
};

/// Collective. Chooses the settings that the options leave open, clusters, and says how far to trust the result.
/// It fills all of `result` but the coefficients and the fitted model, and the confidence for all points.
ChosenSolve select(Job& job, const Slots& points, ClusterOptions options, const Coefficients* solved,
                   const std::string& variant, Clustering& result);

}  // namespace ensc
