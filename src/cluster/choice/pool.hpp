#pragma once

#include "cluster/choice/alpha_walk.hpp"

namespace ensc {

/// A clustering that was tried.
struct Trial {
  Candidate candidate;
  std::size_t step = 0;
  std::vector<Id> labels;  ///< of this rank's slots
};

/// Makes and scores the candidates for one number of clusters. All calls are collective.
class Pool {
 public:
  Pool(Job& job, AlphaWalk& walk, const ClusterOptions& options)
      : job_(job),
        walk_(walk),
        points_(walk.points()),
        options_(options),
        clusters_(*options.clusters),

        resolution_(rules::first_resolution(clusters_)) {}

  /// Adds the candidates of one solve, and returns their least misfit.
  double add(std::size_t step);
  /// How far the other candidates so far agree with the last one.
  [[nodiscard]] double agreement() const;
  /// Adds those of the fused graph.
  void add_fused();
  /// Gives up the trials, in the order tried, with their scores.
  std::vector<Trial> take_scored(const VolumeGraph& judge);
  /// That at which the last graph had the wanted number of communities.
  [[nodiscard]] double resolution() const { return options_.eigenvectors ? 1 : resolution_; }

 private:
  /// The labels of all slots for each of some candidates, or none where the graph has no such cut.
  using Cuts = std::vector<std::vector<Id>>;

  void add(std::size_t step, const std::vector<Candidate>& candidates, const std::function<Cuts()>& cut);
  void add_communities(const AlphaWalk::Steps& steps, Cutting cutting);
  Cuts cut_communities(const AlphaWalk::Steps& steps, std::span<const Affinity> affinities);

  Job& job_;
  AlphaWalk& walk_;
  const Slots& points_;
  const ClusterOptions& options_;
  int clusters_;

  double resolution_;
  std::vector<Trial> trials_;
};

}  // namespace ensc
