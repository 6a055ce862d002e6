#pragma once

#include "ensc/evaluation.hpp"
#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Collective. Checks each unit-length atom that has a class and a gamma, for 0 < lambda <= 1.
std::vector<Guarantee> check_theory(const Communicator& comm, const Atoms& atoms, std::span<const Id> classes,
                                    std::span<const double> gammas, double lambda);

}  // namespace ensc
