#pragma once

#include "cluster/choice/evidence.hpp"

namespace ensc {

struct ClusterCount {
  std::vector<CountEvidence> evidence;  ///< best first
  std::vector<int> as_good{};           ///< others that differ clearly from the best
};

/// Collective. It is the number of separate groups or clean subspaces, if each of those is even. It is 1 if all the
/// points are. Otherwise it is the number, up to `most`, whose clusters are most like those of all the numbers,
/// each counted by its modularity and by how well the voters agree on it.
ClusterCount count_clusters(const Evidence& evidence, Index most);

}  // namespace ensc
