#pragma once

#include "comm/communicator.hpp"
#include "core/linalg.hpp"
#include "ensc/results.hpp"
#include "kernels/atoms.hpp"

// Subspaces fitted to groups of unit-length points.
namespace ensc {

using Groups = std::vector<std::vector<Id>>;

/// The `ids` with each label from 0 to count - 1. Other labels are left out.
Groups group_by_label(std::span<const Id> ids, std::span<const Id> labels, Index count);

/// From each subspace's orthonormal rows of `dimension` values.
Subspaces stack_bases(const std::vector<std::vector<double>>& bases, Index dimension);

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

/// Subspaces fitted to so many `points` by version 0.1, which took a constant feature for a gap. They are kept if
/// they told nearly all those points apart, and are otherwise cut to the dimension that groups without a gap share.
Subspaces comparable_subspaces(const Subspaces& subspaces, Index points, double share_nearest);

/// Collective. Each atom's nearest subspace, or -1. A smaller subspace counts as widened at random to the dimension
/// of the largest, which would otherwise win by its size.
std::vector<Id> nearest_subspaces(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms);

/// Collective. Fills the distances of this rank's points, whose labels are set.
void measure_assignment(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        Assignment& assignment);

}  // namespace ensc
