#pragma once

#include "cluster/community/volume_graph.hpp"

namespace ensc {

/// A distributed graph, coarsened until every rank can hold it.
class CoarseGraph {
 public:
  struct Limits {
    Index vertices = 20'000;
    Index entries = 400'000;
  };

  /// Collective, with the same result on any ranks. It keeps `least_vertices`, whatever the limits.
  CoarseGraph(const VolumeGraph& fine, Index least_vertices, Limits limits);
  /// Fit for finding up to so many communities.
  CoarseGraph(const VolumeGraph& fine, Index communities)
      : CoarseGraph(fine, kVerticesPerCommunity * communities, Limits()) {}

  [[nodiscard]] const SmallGraph& graph() const { return graph_; }
  /// Whether any vertex stands for several.
  [[nodiscard]] bool has_merged() const { return has_merged_; }
  /// Gives each fine vertex the label of its coarse one. Those without volume get -1.
  [[nodiscard]] std::vector<Id> project(std::span<const Id> labels) const;

 private:
  static constexpr Index kVerticesPerCommunity = 20;

  std::vector<Id> coarse_of_;
  SmallGraph graph_;
  bool has_merged_ = false;
};

}  // namespace ensc
