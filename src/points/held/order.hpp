#pragma once

#include <span>

#include "base/team.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// Reorders `ids`, which the team shares, so that each tile and each group of tiles holds atoms of similar
/// direction, up to sign. It uses baseline instructions only, so every node of a mixed cluster finds the same
/// order.
void order_by_direction(const Atoms& atoms, std::span<Id> ids, Team& team);

/// Sorts `ids` by a fixed projection of their unit-length atoms, so that no sample of them depends on the order of
/// the input. Every node finds the same order.
void order_by_content(const Atoms& atoms, std::span<Id> ids, Team& team);

}  // namespace ensc
