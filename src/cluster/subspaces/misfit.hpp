#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// How far a clustering is from a union of subspaces, without labels or a known dimension. Collective.
///
/// For each of a range of dimensions, take the points' mean distance to their own cluster's best subspace. The
/// misfit is the geometric mean of these. `labels[i]` belongs to atom `ids[i]`. Large sets are sampled, always at
/// the same points, so that two clusterings differ by their labels alone.
double subspace_misfit(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids,
                       std::span<const Id> labels, Index clusters);

}  // namespace ensc
