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

/// Collective. Each group's subspace has the dimension at its gap. Groups without one share a dimension, so that
/// distances to them can be compared.
Subspaces fit_subspaces(const Communicator& comm, const Atoms& atoms, const Groups& groups);

/// A row per atom, and a column per subspace.
Matrix distances_to(const Subspaces& subspaces, const Atoms& atoms, std::span<const Id> ids);

/// Collective. Fills the distances of this rank's points. Without labels, each takes the nearest subspace.
void measure_assignment(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        Assignment& assignment);

}  // namespace ensc
