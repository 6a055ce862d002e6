#pragma once

#include "cluster/community/volume_graph.hpp"

namespace ensc {

/// A distributed graph, coarsened until every rank can hold it.
class CoarseGraph {
 public:
  struct Limits {
    Index vertices = 20'000;
    Index entries = 1'000'000;
  };

  /// Collective, with the same result on any ranks. It keeps `least_vertices`, whatever the limits.
  /// `walls` may label all vertices. Only those with the same label are then merged.
  CoarseGraph(const VolumeGraph& fine, Index least_vertices, Limits limits, std::vector<Id> walls = {});
  /// Fit for finding up to so many communities.
  CoarseGraph(const VolumeGraph& fine, Index communities, std::vector<Id> walls = {})
      : CoarseGraph(fine, kVerticesPerCommunity * communities, Limits(), std::move(walls)) {}

  [[nodiscard]] const SmallGraph& graph() const { return graph_; }
  /// Those of the coarse vertices.
  [[nodiscard]] const std::vector<Id>& walls() const { return walls_; }
  /// Gives each of this rank's fine vertices the label of its coarse one.
  [[nodiscard]] std::vector<Id> project(std::span<const Id> labels) const;

 private:
  static constexpr Index kVerticesPerCommunity = 20;

  std::vector<Id> coarse_of_;
  std::vector<Id> walls_;
  SmallGraph graph_;
};

}  // namespace ensc
