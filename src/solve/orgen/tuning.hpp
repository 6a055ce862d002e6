#pragma once

#include <algorithm>

#include "solve/subsolvers/tuning.hpp"

// Speed settings of ORGEN. Each heading names the sections of tests/benchmarks/run.py that move with it. None can
// change a support: at most, one moves the last bits of the values.
namespace ensc::tuning {

// Batches. `solve`: all rows. `parallel`.

/// Enough targets to spread the cost of reading a tile, and few enough that their codes stay in cache.
constexpr Count kMostInFlight = 378;
constexpr Count kLeastTargetsInFlight = 24;
/// A dictionary that stays in cache needs fewer: one for so many atoms.
constexpr Count kAtomsPerTargetInFlight = 24;
/// Long targets go fewer at a time, to bound a thread's memory.
constexpr Count kMostValuesInFlight = 4'000'000;

constexpr Count most_in_flight(Count atoms, Count dimension) {
  return std::clamp(std::min(atoms / kAtomsPerTargetInFlight, kMostValuesInFlight / dimension),
                    kLeastTargetsInFlight, kMostInFlight);
}

// The size of active sets. `solve`: all rows. `sweep`.

/// The first active set has twice the dimension, within these limits. Small dictionaries take the least.
constexpr Count kLeastFirstAtoms = 40;
constexpr Count kMostFirstAtoms = 72;
/// A round offers new atoms up to this share of the support.
constexpr double kRoomShare = 2.0 / 3;
/// Or this many times the support, if over kCrowdedShare of the last round's atoms stayed, and over
/// kLeastCrowdAtoms did.
constexpr Count kCrowdedRoom = 3;
constexpr double kCrowdedShare = 0.75;
constexpr Count kLeastCrowdAtoms = 24;
/// A support past the user's limit on the active set may grow by this share in a round.
constexpr double kRoomPastLimit = 0.1;
/// A support past this that could grow to half the dictionary is offered all of it. `solve`: PBMC.
constexpr Count kLeastSupportToOfferAll = 100;

// How carefully rounds are solved. `solve`: MNIST, Fashion-MNIST, 100,000 x 128.

/// Under this dimension, 16-bit products are no quicker, and neither is keeping products between rounds.
constexpr Count kLeastCoarseDimension = 32;
/// Wider values get a 16-bit copy for coarse rounds. Past this many, searches take most of the time. `solve`: ar.
constexpr Count kMostRoundedValues = 8'000'000;
constexpr bool keeps_rounded_copy(Count values, Count bytes_each) {
  return bytes_each > 2 && values <= kMostRoundedValues;
}
/// Sixteen bits resolve a threshold down to this share of the squared length.
constexpr double kLeastCoarseThreshold = 5e-4;
/// Relative to the threshold: how closely a coarse round is solved, and how far past it an atom must be to enter.
constexpr double kCoarseTolerance = 2e-4;
constexpr double kCoarseEntry = 5e-3;
/// With no more new atoms than this, a round is likely to be the last.
constexpr Count kFewAtoms = 4;
/// A float64 round is made exact if the support stays within the first, or grows by at most the second.
constexpr Count kCheapRefit = 16;
constexpr double kRefitGrowth = 1.0 / 7;
/// Rounds keep the products of atoms that left, until there are twice the support and this many more.
constexpr Count kSpareKeptAtoms = 16;
/// When the residual moves, products seldom change by more than this share of what they could.
constexpr double kLikelyDrift = 0.04;
/// A float64 product costs this many int8 ones, and a search has overheads worth so many atoms.
constexpr double kFloat64Cost = 8;
constexpr double kSearchOverheadAtoms = 4000;

// What searches are asked for. Floors are shares of the threshold. `solve`: MNIST, Fashion-MNIST.

/// A region whose edge has a lower cosine than this draws its atoms from far and wide, so its first estimate is
/// damped.
constexpr double kWideCosine = 0.13;
constexpr double kDampedFloor = 0.4;
constexpr Count kDampedListRounds = 3;
/// An estimate's floor lies this cosine under the threshold, but no lower than kEstimateFloor.
constexpr double kEstimateMargin = 0.011;
constexpr double kEstimateFloor = 0.7;
constexpr Count kEstimateListRounds = 8;
constexpr int kMostRoundsOnEstimates = 4;
/// The floors of a certain search, while rounds are coarse and afterwards. `solve`: 100,000 x 128 too.
constexpr double kCoarseFloor = 0.86;
constexpr double kFineFloor = 0.98;
/// A list that was too short to prove anything is asked for again, this many times longer.
constexpr Count kWidening = 8;
/// `solve`: OMP.
constexpr Count kGreedyList = 16;

// The low-rank part of the atoms. `solve`: Salinas-A.

constexpr Count kLowRankAxes = 16;
/// It is looked for among so many atoms, of three times as many dimensions as it has.
constexpr Count kLeastLowRankAtoms = 256;
/// It is kept if half its axes hold this share of a trial sample.
constexpr double kLowRankShare = 0.999;
constexpr Count kLowRankTrialSample = 48;
constexpr Count kLowRankSample = 1024;
constexpr Count kLowRankSampleValues = 2'000'000;
/// It serves supports past this, while what it leaves out is under kLowRankRest of the ridge.
constexpr Count kLeastLowRankSupport = 48;
constexpr double kLowRankRest = 0.2;
/// An iteration on it that gains less than this per step is given up.
constexpr double kSlowestRate = 0.6;
/// Relative to the threshold: how closely it is solved in a round that need not be exact.
constexpr double kLooseTolerance = 1e-4;

}  // namespace ensc::tuning
