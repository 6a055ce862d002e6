#pragma once

#include "cluster/community/small_graph.hpp"
#include "cluster/graph/graph.hpp"

namespace ensc {

/// A distributed graph whose vertices have volumes, for modularity. Calls are collective, with the same result on
/// any ranks. Labels are those of all vertices, and -1 is none.
class VolumeGraph {
 public:
  /// `masses` says how many typical points each of this rank's vertices stands for.
  VolumeGraph(Graph graph, std::span<const double> masses);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// The volumes of this rank's vertices: the degree, and a typical degree for each further point.
  [[nodiscard]] const std::vector<double>& volumes() const { return volumes_; }

  /// Moves vertices among the first `count` labels where that links them better by `least_gain` of their volume,
  /// and leaves none of them empty.
  void polish(std::vector<Id>& labels, Index count, double least_gain) const;
  /// The weight inside clusters less what chance would put there, as a share of all weight.
  [[nodiscard]] double modularity(std::span<const Id> labels, Index count) const;

 private:
  [[nodiscard]] Vector volumes_by(std::span<const Id> labels, Index count) const;

  Graph graph_;
  std::vector<double> volumes_;
  double volume_ = 0;
};

/// Collective. This rank's rows of the graph between the first `count` labels. Each sum has the same terms in the
/// same order on any ranks.
SparseRows contract(const Communicator& comm, const SparseRows& rows, Index first_row, std::span<const Id> labels,
                    Index count);

}  // namespace ensc
