#pragma once

// Every number that the proof of exactness depends on, but the two of kernels/cones.cpp. Each covers a rounding
// error, or says what "exact" means. Making one too small can give a wrong answer. Speed settings are in each
// folder's tuning.hpp.
//
// u = 2^-24 = 6e-8 is the relative error of one rounding to float32.
namespace ensc::slack {

// What exact means.

/// A result is called exact if no optimality condition is violated by more.
constexpr double kExact = 1e-6;
/// The solver aims at this, relative to the threshold lambda / gamma.
constexpr double kAim = 1e-10;
/// Unless float64 cannot resolve that: a residual adds terms of total length |b| + sum |c_i| |a_i|, and a product
/// with it errs by a few times 2^-53 = 1.1e-16 of that.
constexpr double kResolution = 1e-15;
/// With lambda 1, atoms this close under the threshold, relatively, tie with the support, and are rechecked too. It
/// is 100 kAim, so two paths that each meet the aim find the same ties.
constexpr double kEdge = 1e-8;
/// Dropping a coefficient c moves a product with the residual by at most c (|a|^2 + ridge). One is dropped if that
/// is under this share of the tolerance.
constexpr double kDroppedShare = 1.0 / 16;
/// A subsolver gets this share of the tolerance, which leaves the rest to dropped coefficients and rounding.
constexpr double kSubsolverShare = 0.25;
/// All optima share one residual. A tie is broken only if gamma times the residual's rounding stays under this, and
/// that is added to the recorded violation.
constexpr double kMostTieShift = 1e-8;
/// A target whose cosine with every atom is under this is at right angles to them: a float64 product of D terms
/// errs by about sqrt(D) 1e-16, and D is at most 1e6.
constexpr double kOrthogonal = 1e-12;

// Bounds on products, kept as floats.

/// Covers the float64 norm that bounds how far a residual has moved: at most D 2^-53 = 1e-10.
constexpr double kMoveRoundUp = 1 + 1e-9;
/// Covers rounding a bound, a move and a level to float32, and adding the first two: 4 u at the most.
constexpr double kCompareFloats = 1e-6;
/// Covers keeping a float64 product as a float: u for a product of unit vectors, and u for its scale.
constexpr double kStoredAsFloat = 2e-7;

// Searches by products.

/// A score from the table adds products that each err by at most D 2^-53 = 1e-10 of the two lengths. This is
/// relative to the longest atom's square, times 1 + sum |c_i|.
constexpr double kTableProduct = 2e-10;
/// A float32 product with a sparse atom rounds once for each of its values, and a few times besides, relative to
/// the two lengths. Values that fall under the range of float32 lose far less.
constexpr double kSparseStep = 6.1e-8;
constexpr int kSparseSteps = 16;

// The screen.

/// The relative error of the float32 steps of a tile's score: at most 24 roundings, 1.4e-6.
constexpr double kTileScore = 2e-6;
/// A cosine from a float64 product errs by at most 2^-53 for each value and a few times besides, as does its
/// query's length.
constexpr double kFloat64Step = 2.3e-16;
constexpr int kFloat64Steps = 8;
/// Reflecting a unit vector in float64 errs by about 1e-16 sqrt(D). kTileScore times this covers that many times
/// over, even where the float coordinates are zero.
constexpr double kLeastFloatLength = 0.01;
/// Covers the float32 roundings as a tile's peak is rescaled and raised: two for each of at most 10 terms, 1.2e-6.
constexpr double kPeakRoundUp = 1 + 2e-6;
/// A search for the best atom skips what cannot come this close, relatively, to the best so far. It exceeds
/// kPeakRoundUp, so that the best atom lies strictly above the ceiling that the search reports.
constexpr double kBelowBest = 1e-5;
/// A cone's cosine is lowered by this: u for storing it, and u for the length of its float32 axis.
constexpr double kConeCosine = 2e-7;

}  // namespace ensc::slack
