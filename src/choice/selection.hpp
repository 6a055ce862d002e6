#pragma once

#include "choice/graph_cut.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// The clustering of all points, and the chosen candidate's solve and graph.
struct Selection {
  std::vector<Candidate> candidates;
  Index chosen = 0;
  std::vector<CountEvidence> counts;

  // For all points. Clusters are numbered by their first member.
  std::vector<Id> labels;
  std::vector<Level> levels;
  std::vector<float> confidence;

  double stability = NAN;
  std::vector<double> cluster_stability;
  Verdict verdict = Verdict::not_assessed;

  // For this rank's slots.
  Model model;
  std::vector<Solution> solutions;
  SparseRows affinity;
  Eigenpairs embedding;
  Vector spectrum;
  bool converged = true;  ///< the eigenvectors did
};

/// The memory that the choice takes after the solve.
MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points);

/// Collective. Chooses the settings that the options leave open, clusters, and says how far to trust the result.
Selection select(Job& job, const PointSet& points, ClusterOptions options, const Coefficients* solved);

}  // namespace ensc
