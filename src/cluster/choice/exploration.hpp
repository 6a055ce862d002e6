#pragma once

#include "cluster/choice/alpha_walk.hpp"

namespace ensc {

/// What the automatic choice found. Vectors are for all slots of the walk's points.
struct Finding {
  std::vector<Candidate> candidates;  ///< empty if no graph has a cut
  Index chosen = 0;
  std::size_t step = 0;  ///< of the chosen one
  std::vector<CountEvidence> counts;
  std::vector<Id> labels;        ///< empty if the chosen candidate's plain spectral step gives them
  std::vector<float> agreement;  ///< how stable each slot's cluster is; empty if there was nothing to compare
  double persistence = NAN;      ///< of the number of clusters, if it was estimated; 0 for noise
  double resolution = 1;         ///< at which a graph has about that many communities
};

/// Collective. Tries the settings that the options leave open. Labels are those of a clean union of subspaces if
/// there is one, and otherwise the consensus of the best cuts. With `eigenvectors`, they are those of the best
/// spectral cut.
Finding explore(Job& job, AlphaWalk& walk, ClusterOptions options);

}  // namespace ensc
