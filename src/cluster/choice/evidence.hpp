#pragma once

#include "cluster/community/coarse_graph.hpp"
#include "cluster/community/merge_tree.hpp"
#include "cluster/graph/affinity.hpp"
#include "cluster/views/views.hpp"
#include "parallel/job.hpp"

// What the solves of the views say about the points. Calls are collective.
namespace ensc {

/// How nearly one solve's graph falls apart.
struct Separation {
  CoarseGraph flow;
  MergeTree tree;
  std::vector<double> gaps;  ///< by the number of groups

  /// For this rank's slots.
  [[nodiscard]] std::vector<Id> groups(Index count) const { return flow.project(tree.at(count)); }
};

struct SolvedView {
  std::string name;
  View view;  ///< empty for the points themselves
  Model model;
  SparseRows links;
  Separation separation;
  enum class Role { plain, learned, separating } role;  ///< the last kind only shows separate groups
};

/// A graph whose cuts vote.
struct Voter {
  std::string name;
  double alpha = 0;
  CoarseGraph graph;
};

struct Evidence {
  const Points& points;
  const Slots& slots;
  Rules rules;
  ClusterOptions options;
  View directions;
  View standardised;
  SparseRows few_links;            ///< of the points themselves
  std::vector<SolvedView> solves;  ///< that of the points themselves comes first
  std::vector<Voter> voters;
  bool is_even = false;  ///< the points as a whole have no structure

  [[nodiscard]] const Communicator& comm() const { return slots.comm(); }
  /// The one that was given, or else that of so many links.
  [[nodiscard]] Affinity affinity(int links) const {
    return options.affinity.value_or(Affinity{Affinity::Kind::top, links});
  }
};

/// From the solutions of the points themselves under their `model`.
Evidence gather_evidence(Job& job, const Points& points, const Slots& slots, const Model& model,
                         const std::vector<Solution>& solutions, const ClusterOptions& options, const Rules& rules);

/// Counts copies as weight.
VolumeGraph weighted_graph(const Slots& slots, const std::vector<WeightedLinks>& parts);

/// The mean graph of the plain views, plus that of the learned ones.
VolumeGraph total_graph(const Evidence& evidence);

/// For each solve, how well its links keep within the clusters: the inverse square of the weight that leaves them.
/// It is 0 for one that only shows separate groups. `labels` are those of all slots.
std::vector<double> fidelities(const Evidence& evidence, std::span<const Id> labels);

/// Whether the largest groups have no structure of their own. `labels` are those of this rank's slots.
bool are_even(const Evidence& evidence, std::span<const Id> labels, Index count);

}  // namespace ensc
