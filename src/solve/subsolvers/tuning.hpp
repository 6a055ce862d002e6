#pragma once

#include "solve/search/tuning.hpp"

// Speed settings of the small problem. The benchmark's `sweep` moves with them. None can change a support: at most,
// one moves the last bits of the values.
namespace ensc::tuning {

/// Block pivoting pays for larger supports, unless a ridge under this share of the squared length leaves them
/// singular.
constexpr Count kLeastPivotedAtoms = 80;
constexpr double kLeastPivotedRidge = 1e-3;
/// It is given up after so many steps that left no fewer wrong atoms.
constexpr int kPivotingPatience = 2;
/// Past this size it first sweeps the coordinates, once for so many atoms.
constexpr Count kLeastSweptAtoms = 256;
constexpr Count kAtomsPerSweep = 64;
/// Feature-sign search admits so many atoms at its first step, and at the most.
constexpr Count kFirstAdmitted = 4;
constexpr Count kMostAdmitted = 8;
/// In its first steps it drops several atoms at once. More can set off a collapse of an ill-conditioned support.
constexpr Count kBoldSteps = 8;
constexpr Count kMostBoldDrops = 4;
/// The dual problem pays for supports past this many times the dimension, and past kLeastDualAtoms.
constexpr double kDualSupportShare = 1.5;
constexpr Count kLeastDualAtoms = 32;

}  // namespace ensc::tuning
