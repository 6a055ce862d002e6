#pragma once

#include "choice/alpha_walk.hpp"
#include "choice/graph_cut.hpp"

namespace ensc {

/// The candidates that were tried, and the winner's work.
struct Selection {
  std::vector<Candidate> candidates;
  Index chosen = 0;
  std::vector<CountEvidence> counts;
  std::shared_ptr<Solve> solve;
  std::shared_ptr<const Graph> graph;
  Cut cut;
};

/// The memory that the choice takes after the solve.
MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points);

/// The affinities to try.
std::vector<Affinity> candidate_affinities(const ClusterOptions& options, double mean_support);

/// Collective. Tries each setting that the options leave open, and keeps the clustering with the highest score.
/// The winner is exactly what its settings would give if they were passed in.
Selection select(Job& job, const PointSet& points, ClusterOptions options, const Coefficients* solved);

}  // namespace ensc
