#pragma once

#include "core/team.hpp"
#include "core/tuning.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"
#include "kernels/tiles.hpp"

namespace ensc {

/// The bounded dictionaries of a local search. Atoms in order of direction fall into tiles, and tiles into cells.
/// Each cell gets the tiles whose axes are nearest to those of its own, and some at random.
class Neighbourhoods {
 public:
  static constexpr Index kCellAtoms = tuning::kCellTiles * kernels::kTileAtoms;
  static constexpr Index kMostAtoms = (tuning::kNearTiles + tuning::kFarTiles) * kernels::kTileAtoms;

  /// Collective.
  Neighbourhoods(const Atoms& atoms, std::span<const Id> ids, Team& team);

  /// Of the atom at this place in the ids.
  static Index cell_of(Index place) { return place / kCellAtoms; }
  /// Nearest first.
  [[nodiscard]] std::span<const Id> tiles_of(Index cell) const {
    return {tiles_.get() + cell * width_, static_cast<std::size_t>(width_)};
  }

 private:
  void choose_tiles(Index cell, const MatrixOf<float>& cosines);

  Index width_;
  SharedArray<Id> tiles_;
};

}  // namespace ensc
