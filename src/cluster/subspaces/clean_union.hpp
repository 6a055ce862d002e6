#pragma once

#include "cluster/subspaces/clean_subspace.hpp"
#include "cluster/subspaces/subspaces.hpp"

namespace ensc {

/// Points that nearly all lie in clean subspaces. That evidence does not depend on the sizes of the clusters, so it
/// settles cases that cuts of a graph get wrong, such as a rare class beside a large one.
struct CleanUnion {
  Index clusters = 0;
  std::vector<Id> labels;      ///< of all the ids: the nearest subspace
  std::vector<float> margins;  ///< of all the ids: 1 - (distance / distance to the next subspace)^2; 0 if in none
};

/// Looks for a clean union. Collective.
class UnionFinder {
 public:
  /// `copies` says how many points each of the `ids` stands for. The arguments must outlive this.
  UnionFinder(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids, std::span<const Id> copies);

  /// A quick test: whether one of the largest pieces has a clean subspace.
  [[nodiscard]] bool is_promising(Groups pieces) const;
  /// `pieces` hold places in the ids. Each should lie mostly in one subspace, and they may overlap. Nothing is
  /// found unless there are as many subspaces as the `clusters` asked for.
  [[nodiscard]] std::optional<CleanUnion> find(const Groups& pieces, std::optional<int> clusters) const;

 private:
  struct Fitted {
    CleanSubspace subspace;
    std::vector<Id> examples;  // a few of its points
    Index members = 0;
  };
  struct Placement {
    CleanUnion found;
    Groups members;
    std::vector<char> is_held;
  };
  [[nodiscard]] std::vector<Id> points_of(std::span<const Id> places) const;
  [[nodiscard]] std::vector<Fitted> fit(const Groups& groups) const;
  [[nodiscard]] std::vector<Id> first_holders(const std::vector<Fitted>& fitted) const;
  void drop_repeats(std::vector<Fitted>& fitted,
                    const std::function<std::pair<double, Index>(const Fitted&)>& rank) const;
  [[nodiscard]] bool is_convincing(const std::vector<Fitted>& fitted, const Placement& placement,
                                   bool k_is_given) const;
  [[nodiscard]] Placement place(const std::vector<Fitted>& fitted) const;

  const Communicator& comm_;
  const Atoms& atoms_;
  std::span<const Id> ids_;
  std::span<const Id> copies_;
  Index span_;
};

}  // namespace ensc
