#pragma once

#include "comm/communicator.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// Collective. The dimension of the one subspace that the points fill as evenly as a Gaussian would, if they do. In
/// few dimensions such points have cuts that look stable. In many, the test is blind, and gives nothing.
std::optional<Index> evenly_filled_dimension(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

}  // namespace ensc
