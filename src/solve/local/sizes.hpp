#pragma once

#include "ensc/types.hpp"

// The sizes of a local search. They decide which atoms a point may use, so each can change its answer.
namespace ensc::local {

/// No more atoms than this are searched whole even so.
constexpr Index kMostSearchedWhole = 7680;
/// The members of a cell share one dictionary. A cell has so many on average, and is full with the most.
constexpr Index kCellAtoms = 256;
constexpr Index kMostCellAtoms = 768;
/// Its dictionary has up to so many near atoms, the members among them, and so many from anywhere.
constexpr Index kNearAtoms = 2432;
constexpr Index kFarAtoms = 128;
/// An atom is offered to so many cells, the nearest of those that it is compared with.
constexpr Index kCellsPerAtom = 16;
constexpr Index kComparedCells = 128;
/// The cells' axes move so many times, by so many atoms for each, folded to at most this dimension.
constexpr int kCellSteps = 4;
constexpr Index kCellSample = 64;
constexpr Index kMostSketchDimension = 2048;

}  // namespace ensc::local
