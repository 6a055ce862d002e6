#pragma once

#include <array>

#include "solve/search/tuning.hpp"

// Speed settings of the screen. None can change a support: at most, one moves the last bits of the values.
namespace ensc::tuning {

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

// Cones. `solve`: 100,000 x 9, Pendigits. `growth`.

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

}  // namespace ensc::tuning
