#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// How far the rows' directions are from those of any Gaussian: about 0 for Gaussian rows, and 1 or more for
/// clumps. It is the Kullback-Leibler divergence by the estimate of Kozachenko and Leonenko, with an error near 2 /
/// sqrt(rows).
double unevenness(const Matrix& rows);

/// Collective. The dimension of the one subspace that the points fill as evenly as a Gaussian would, if they do. In
/// few dimensions such points have cuts that look stable. In many, the test is blind, and gives nothing.
std::optional<Index> evenly_filled_dimension(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

}  // namespace ensc
