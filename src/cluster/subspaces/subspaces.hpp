#pragma once

#include "base/linalg.hpp"
#include "ensc/results.hpp"
#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

// Subspaces fitted to groups of unit-length points.
namespace ensc {

using Groups = std::vector<std::vector<Id>>;

/// The `ids` with each label from 0 to count - 1. Other labels are left out.
Groups group_by_label(std::span<const Id> ids, std::span<const Id> labels, Index count);

/// From each subspace's orthonormal rows of `dimension` values.
Subspaces stack_bases(const std::vector<std::vector<double>>& bases, Index dimension);

/// For groups whose spectrum decays smoothly, in data that spans so many dimensions.
inline Index shared_dimension(Index span, Index mean_size) {
  return std::max<Index>(std::min<Index>({20, span / 3, mean_size / 3}), 1);
}

/// Collective. Each group's subspace has the dimension at its gap. Groups without one share a dimension.
Subspaces fit_subspaces(const Communicator& comm, const Atoms& atoms, const Groups& groups);

/// Collective. Fits the same subspaces one by one, and keeps only what `map` makes of each basis.
std::vector<std::vector<double>> map_fitted_bases(const Communicator& comm, const Atoms& atoms,
                                                  const Groups& groups,
                                                  const std::function<std::vector<double>(Matrix)>& map);

/// A row per atom, and a column per subspace.
Matrix distances_to(const Subspaces& subspaces, const Atoms& atoms, std::span<const Id> ids);

/// Collective. Calls visit(local number, distances to the subspaces) for this rank's share of the `ids`, on its
/// threads.
void for_each_distances(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        std::span<const Id> ids,
                        const std::function<void(Index, Eigen::Ref<Eigen::RowVectorXd>)>& visit);

/// Collective. Fills the distances of this rank's points, whose labels are set.
void measure_assignment(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        Assignment& assignment);

}  // namespace ensc
