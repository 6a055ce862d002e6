#pragma once

#include "cluster/community/leiden.hpp"

namespace ensc {

/// Communities, and the order in which they merge: always the pair with the most weight between them for the
/// product of their volumes (Bonald and others, 2018).
class MergeTree {
 public:
  /// Groups with less than `tiny` volume merge first. `walls` may label the vertices, so that each community has
  /// one label. Groups then merge only within a label.
  MergeTree(const SmallGraph& graph, Communities leaves, double tiny, std::span<const Id> walls = {});

  /// Each vertex's group, when the number of groups is as near to `count` as the tree goes.
  [[nodiscard]] std::vector<Id> at(Index count) const;
  /// For each number of groups up to `most`: how many times the share of its volume that the leakiest group loses
  /// grows with one more group. It is large where the groups are separate and cannot be split.
  [[nodiscard]] std::vector<double> gaps(Index most) const;

 private:
  struct Merge {
    Id kept;
    Id gone;
    double weight;  // between them
  };

  Communities leaves_;
  SmallGraph between_;
  std::vector<Merge> merges_;
};

}  // namespace ensc
