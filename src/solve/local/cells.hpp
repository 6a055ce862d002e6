#pragma once

#include <array>

#include "base/team.hpp"
#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"
#include "solve/local/sizes.hpp"

namespace ensc {

/// The cells whose axes are nearest to an atom, nearest first.
struct NearCells {
  std::array<Id, local::kCellsPerAtom> cells;
  std::array<float, local::kCellsPerAtom> cosines;
};

/// Collective. Finds an axis for each local::kCellAtoms of the unit-length `ids` by k-means on lines, and returns
/// the near cells of each, the same on all nodes. The ids must be in order of direction, and their runs are the
/// first cells. An atom is compared with a bounded number of axes.
SharedArray<NearCells> find_near_cells(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

}  // namespace ensc
