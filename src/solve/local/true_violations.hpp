#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"
#include "solve/orgen/solution.hpp"

namespace ensc {

/// Collective. Gives a sample of self-expression solutions their violations among all the atoms in `slots`, by
/// plain float64 products, and the rest NaN. `solutions` are those of this rank's slots.
void measure_true_violations(const Communicator& comm, const Atoms& atoms, std::span<const Id> slots, double lambda,
                             std::vector<Solution>& solutions);

}  // namespace ensc
