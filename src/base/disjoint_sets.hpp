#pragma once

#include "base/sampling.hpp"

namespace ensc {

/// Union-find. A set is named by its least member.
class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parents_(first_ids(count)) {}

  void join(Id one, Id other) {
    one = root(one);
    other = root(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }
  /// Each member's set.
  [[nodiscard]] std::vector<Id> names() && {
    for (Id& parent : parents_) parent = parents_[parent];  // an earlier member has its root already
    return std::move(parents_);
  }

 private:
  Id root(Id member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::vector<Id> parents_;
};

}  // namespace ensc
