#pragma once

#include "kernels/cones.hpp"
#include "kernels/tiles.hpp"

namespace ensc {

/// Atoms are packed in tiles, and tiles in groups. Each tile and each group has a cone around its atoms.
constexpr std::int64_t kGroupTiles = kernels::Cones::kCount;
constexpr std::int64_t kGroupAtoms = kGroupTiles * kernels::kTileAtoms;

}  // namespace ensc
