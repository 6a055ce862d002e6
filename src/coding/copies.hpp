#pragma once

#include "core/team.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// For each unit-length atom, the first distinct one within 1e-6 of it, up to sign: usually itself.
/// A zero atom is its own. Collective, in time linear in the number of atoms.
SharedArray<Id> find_copies(const Atoms& atoms, Team& team);

}  // namespace ensc
