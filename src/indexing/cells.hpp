#pragma once

#include <array>

#include "comm/communicator.hpp"
#include "core/team.hpp"
#include "core/tuning.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// The cells whose axes are nearest to an atom, nearest first.
struct NearCells {
  std::array<Id, tuning::kCellsPerAtom> cells;
  std::array<float, tuning::kCellsPerAtom> cosines;
};

/// Collective. Finds an axis for each tuning::kCellAtoms of the unit-length `ids` by k-means on lines, and returns
/// the near cells of each, the same on all nodes. The ids must be in order of direction, and their runs are the
/// first cells. An atom is compared with a bounded number of axes.
SharedArray<NearCells> find_near_cells(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

}  // namespace ensc
