#pragma once

#include "cluster/subspaces/subspaces.hpp"

namespace ensc {

/// Judges clusterings of all the atoms as unions of subspaces of few dimensions, on a sample. Labels are those of
/// this rank's share. Calls are collective, with the same result on any ranks.
class UnionFit {
 public:
  struct Fit {
    double misfit = 1;    ///< the RMS distance to the clusters' subspaces, over that to one subspace for all
    Index dimension = 0;  ///< at which that is least
  };

  /// The atoms are dense, and must outlive it. `typical` is a clustering whose sizes limit the dimensions.
  UnionFit(const Communicator& comm, const Atoms& atoms, std::span<const Id> typical, Index clusters);

  /// The misfit counts double in fewer than `least` dimensions.
  [[nodiscard]] Fit of(std::span<const Id> labels, Index least) const;
  /// Gives each atom the label of the nearest subspace.
  [[nodiscard]] std::vector<Id> reassigned(std::span<const Id> labels, Index dimension) const;

 private:
  [[nodiscard]] Groups sampled_groups(std::span<const Id> labels) const;
  [[nodiscard]] Vector squares_left(const Groups& groups) const;

  const Communicator& comm_;
  const Atoms& atoms_;
  Index clusters_;
  std::vector<Id> sample_;
  Index most_ = 0;  // dimensions
  Vector whole_;
};

}  // namespace ensc
