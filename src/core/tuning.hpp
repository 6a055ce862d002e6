#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// The solver's speed settings. None can change a support: at most, one moves the last bits of the values.
// Each heading names the sections of tests/benchmarks/run.py, and their rows, that move with its settings.
namespace ensc::tuning {

using Count = std::int64_t;

// Batches. `solve`: all rows. `parallel`.

/// Enough targets to spread the cost of reading a tile, and few enough that their codes stay in cache.
constexpr Count kMostInFlight = 378;
constexpr Count kLeastInFlight = 24;
/// A dictionary that stays in cache needs fewer: one for so many atoms.
constexpr Count kAtomsPerTargetInFlight = 24;
/// Long targets go fewer at a time, to bound a thread's memory.
constexpr Count kMostValuesInFlight = 4'000'000;

constexpr Count most_in_flight(Count atoms, Count dimension) {
  return std::clamp(std::min(atoms / kAtomsPerTargetInFlight, kMostValuesInFlight / dimension), kLeastInFlight,
                    kMostInFlight);
}

/// A dictionary with fewer atoms is searched sooner than a round is solved. `solve`: the small sets.
constexpr Count kSmallDictionary = 8192;
/// Ordering the atoms pays from this many targets on. `regression`.
constexpr Count kLeastTargetsToOrder = 200;

// Sparse atoms. `solve`: tdt2, bladder.

/// Points are held sparsely if they are this long, and at most one value in so many is not zero.
constexpr Count kLeastSparseDimension = 1000;
constexpr Count kValuesPerNonzero = 8;

// The local search. `local`.

/// No more atoms than this are searched whole even so.
constexpr Count kMostSearchedWhole = 7680;
/// The members of a cell share one dictionary. A cell has so many on average, and is full with the most.
constexpr Count kCellAtoms = 256;
constexpr Count kMostCellAtoms = 768;
/// Its dictionary has up to so many near atoms, the members among them, and so many from anywhere.
constexpr Count kNearAtoms = 2432;
constexpr Count kFarAtoms = 128;
/// An atom is offered to so many cells, the nearest of those that it is compared with.
constexpr Count kCellsPerAtom = 16;
constexpr Count kComparedCells = 128;
/// The cells' axes move so many times, by so many atoms for each, folded to at most this dimension.
constexpr int kCellSteps = 4;
constexpr Count kCellSample = 64;
constexpr Count kMostSketchDimension = 2048;

// The size of active sets. `solve`: all rows. `sweep`.

/// The first active set has twice the dimension, within these limits. Small dictionaries take the least.
constexpr Count kLeastFirstSet = 40;
constexpr Count kMostFirstSet = 72;
/// A round offers new atoms up to this share of the support.
constexpr double kRoomShare = 2.0 / 3;
/// Or this many times the support, if over kCrowdedShare of the last round's atoms stayed, and over kLeastCrowd
/// did.
constexpr Count kCrowdedRoom = 3;
constexpr double kCrowdedShare = 0.75;
constexpr Count kLeastCrowd = 24;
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
/// Of a certain search, while rounds are coarse and afterwards. `solve`: 100,000 x 128 too.
constexpr double kCoarseFloor = 0.86;
constexpr double kFineFloor = 0.98;
/// It also returns a reserve of near misses. Rechecking them reads this many times fewer bytes than a search, and
/// often saves one.
constexpr Count kReserveShare = 200;
/// A list that was too short to prove anything is asked for again, this many times longer.
constexpr Count kWidening = 8;
/// `solve`: OMP.
constexpr Count kGreedyList = 16;

// The small problem. `sweep`. `solve`: Salinas-A, PBMC.

/// A dictionary has all its products computed once if it is small and its atoms are long, or if it has at most so
/// many atoms per dimension, up to a limit. Sparse atoms have a higher one. `solve`: ORL, bladder, tdt2.
constexpr Count kMostTabulatedAtoms = 1024;
constexpr Count kLeastTabulatedDimension = 128;
constexpr Count kTabulatedAtomsPerDimension = 3;
constexpr Count kMostTabulatedWideAtoms = 4096;
constexpr Count kMostTabulatedSparseAtoms = 10'000;
constexpr bool tabulates(Count atoms, Count dimension, bool sparse) {
  return sparse ? atoms <= kMostTabulatedSparseAtoms
                : dimension >= kLeastTabulatedDimension &&
                      atoms <= std::clamp(kTabulatedAtomsPerDimension * dimension, kMostTabulatedAtoms,
                                          kMostTabulatedWideAtoms);
}
/// A search reads the table while its rows for the support hold fewer values than this share of the sparse atoms.
constexpr double kTableSearchShare = 0.2;
/// Block pivoting pays for larger supports, unless a ridge under this share of the squared length leaves them
/// singular.
constexpr Count kLeastPivoted = 80;
constexpr double kLeastPivotedRidge = 1e-3;
/// It is given up after so many steps that left no fewer wrong atoms.
constexpr int kPivotingPatience = 2;
/// Past this size it first sweeps the coordinates, once for so many atoms.
constexpr Count kLeastSwept = 256;
constexpr Count kAtomsPerSweep = 64;
/// Feature-sign search admits so many atoms at its first step, and at the most.
constexpr Count kFirstAdmitted = 4;
constexpr Count kMostAdmitted = 8;
/// In its first steps it drops several atoms at once. More can set off a collapse of an ill-conditioned support.
constexpr Count kBoldSteps = 8;
constexpr Count kMostBoldDrops = 4;
/// The dual problem pays for supports past this many times the dimension, and past kLeastDual.
constexpr double kDualSupportShare = 1.5;
constexpr Count kLeastDual = 32;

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

// The screen's codes. `solve`: MNIST, Fashion-MNIST, Yale B.

/// So many principal axes stay in float, if they hold this many times the mean square of the others.
constexpr Count kFloatAxes = 8;
constexpr double kDominance = 6;
/// Estimates pay from this dimension on. They read at most this share of it, this many axes, and one axis for so
/// many atoms.
constexpr Count kLeastEstimatedDimension = 96;
constexpr double kEstimatedShare = 0.4;
constexpr Count kMostEstimatedAxes = 320;
constexpr Count kAtomsPerAxis = 128;
/// They are offered if the first third of those axes leaves less than this share of the squared length.
constexpr double kMostUnread = 0.25;
/// The axes come from a sample of an eighth of the atoms within these limits, or of so many atoms per axis.
constexpr Count kLeastAxisSample = 64;
constexpr Count kMostAxisSample = 256;
constexpr Count kSamplePerAxis = 12;
/// The two shorter depths, as shares of the deepest: with estimates, and without.
inline constexpr std::array kEstimateDepths{0.125, 0.6};
inline constexpr std::array kPlainDepths{0.5, 0.75};
/// Coordinates are weighted as if each held at least this share of the mean square.
constexpr double kLeastEnergyShare = 0.01;
/// A damped estimate halves the weight of this principal axis, and stronger ones lose more. An unfinished residual
/// errs mostly along those, and the atoms that lie furthest that way are too alike to stay in a support together.
constexpr Count kHalvedAxis = 20;
/// An estimate adds this many standard deviations of what the unread codes would add.
constexpr double kTailDeviations = 2;
/// Queries are transformed in bands of so many values, which stay in cache.
constexpr Count kQueryBandValues = 32768;

// How tiles are scored. `solve`: MNIST. `sweep`: large alphas.

/// A search is in float64 if its margin passes this share of its floor, or it lists over this share of the atoms
/// and over kLeastFloat64List. Otherwise much of the dictionary would be rechecked alone, where a batch can share
/// the reading.
constexpr double kWidestMargin = 0.4;
constexpr double kLongestListShare = 0.125;
constexpr Count kLeastFloat64List = 512;
/// It is also if the atoms of the query's home tile all have cosines this close to 1, where float32 would find them
/// tied. `cliffs`.
constexpr double kCrowdedCosine = 1 - 5e-5;
/// A prefilter pays at the first depth where the unread codes alone stay under a share of the threshold. A
/// threshold under kHighCosine lies among the scores of many atoms, which leaves less room.
constexpr double kHighCosine = 0.5;
constexpr double kHighPrefilterRoom = 0.75;
constexpr double kLowPrefilterRoom = 0.4;
/// Cones and prefilters rule out a tile at about this share of the cost of scoring it.
constexpr double kSkipCost = 0.25;

// Cones, and the order of the atoms. `solve`: 100,000 x 9, Pendigits. `growth`.

/// Fewer groups are scanned sooner than their cones are tested.
constexpr Count kLeastConedGroups = 4;
/// Cones are tested for a threshold above this cosine, if at most this share of a sample of tiles passes: where
/// tiles are int8, and where they are float.
constexpr double kLeastConeCosine = 0.25;
constexpr double kMostMetWithCodes = 0.5;
constexpr double kMostMetWithFloats = 0.875;
/// A cone's axis is the mean direction, with each atom weighted by this less its cosine.
constexpr double kConeLean = 1.1;
/// Up to this dimension it then takes so many steps towards the smallest cone, the first of 1 / kConeStepStart.
constexpr Count kMostRefinedDimension = 32;
constexpr int kConeSteps = 20;
constexpr double kConeStepStart = 12;
/// Atoms are split by two lines, fitted in so many steps to an eighth of them within these limits.
constexpr int kSplitSteps = 4;
constexpr Count kLeastSplitSample = 32;
constexpr Count kMostSplitSample = 256;
constexpr Count kSplitPrefetch = 6;
/// One thread orders a part of up to so many atoms to the end.
constexpr Count kMostOrderedAtOnce = 4096;

}  // namespace ensc::tuning
