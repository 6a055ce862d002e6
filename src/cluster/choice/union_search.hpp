#pragma once

#include "cluster/choice/exploration.hpp"
#include "cluster/community/coarse_graph.hpp"
#include "cluster/subspaces/clean_union.hpp"

namespace ensc {

/// Looks for a clean union of subspaces among the pieces of each graph of a walk. All calls are collective.
class UnionSearch {
 public:
  UnionSearch(Job& job, AlphaWalk& walk, const ClusterOptions& options);

  /// If it finds one, it walks on to the alpha whose graph fits it, and records that.
  std::optional<Finding> look(std::size_t step);

 private:
  [[nodiscard]] Groups pieces(const CoarseGraph& graph, double resolution) const;
  Finding record(CleanUnion found);

  Job& job_;
  AlphaWalk& walk_;
  const ClusterOptions& options_;
  std::optional<UnionFinder> finder_;
};

}  // namespace ensc
