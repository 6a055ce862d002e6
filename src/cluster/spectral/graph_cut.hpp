#pragma once

#include <memory>

#include "cluster/spectral/eigensolver.hpp"
#include "cluster/spectral/strays.hpp"
#include "parallel/job.hpp"
#include "points/held/slots.hpp"

namespace ensc {

/// The eigensolver has room for so many, unless more are asked for.
constexpr int most_eigenvectors(int clusters) { return clusters + std::max(2, clusters / 4); }

/// Labels that do not come from the eigenvectors are recorded with at most so many, since they cost N k^2.
constexpr int kMostEmbedded = 128;

/// Collective. Marks the vertices that have an edge.
BitSet linked_vertices(const Graph& graph);

struct Cut {
  std::vector<Id> labels;  ///< by slot
  Eigenpairs embedding;    ///< this rank's slots; strays have zero rows
  bool converged = true;
  Index strays = 0;         ///< points that were set aside, then attached
  Index largest_stray = 0;  ///< the size of their largest group
};

/// The part of a graph that is worth embedding: its components, less the strays.
class MainComponents {
 public:
  /// Collective. Components smaller than `least_size` are strays, unless too little would remain.
  /// `groups` are clusters that are known already, which shorten the search for eigenvectors.
  MainComponents(const Graph& whole, double least_size, const ClusterOptions& options,
                 std::span<const Id> groups = {});

  [[nodiscard]] const Components& components() const { return components_; }
  /// The first so many components are in the parts.
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index points() const { return points_; }

  /// Collective. A cut without labels.
  Cut embed(Index eigenvectors, Effort effort = {});
  /// Collective. The top eigenvalues, a few more than the clusters need, to about two digits.
  Vector rough_spectrum();

 private:
  Components components_;
  Index own_;
  Index count_ = 0;
  Index points_ = 0;
  std::optional<Graph> trimmed_;
  std::optional<Eigensolver> eigensolver_;
};

/// Spectral clustering of one graph, for rising numbers of eigenvectors that share one solve. Collective.
class GraphCutter {
 public:
  /// `linked` marks the slots that have or lend a coefficient; the others stay unassigned.
  GraphCutter(Job& job, const Slots& points, const Graph& graph, const BitSet& linked,
              const ClusterOptions& options, Effort effort = {}, std::optional<double> least_size = {});

  /// Nothing if the graph links fewer points than there are clusters.
  std::optional<Cut> cut(Index eigenvectors);
  MainComponents& parts() { return *parts_; }

 private:
  [[nodiscard]] std::unique_ptr<MainComponents> main_components_of(const Graph& graph) const;
  Cut cut_main(MainComponents& parts, Index eigenvectors);
  Cut cut_without_strays(Index eigenvectors);

  Job& job_;
  const Slots& points_;
  const Graph& graph_;
  const BitSet& linked_;
  const ClusterOptions& options_;
  Effort effort_;
  int clusters_;
  double stray_size_;
  std::unique_ptr<MainComponents> parts_;
  std::unique_ptr<GraphCutter> lenient_;  // sets aside only the very smallest groups
};

}  // namespace ensc
