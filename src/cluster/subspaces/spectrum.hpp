#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

// Reading the principal mean squares of unit-length points.
namespace ensc {

/// So many axes are fitted first, and the most if their mean squares are flat.
constexpr Index kFirstAxes = 27;
constexpr Index kMostAxes = 123;
/// Between neighbouring mean squares: a factor of 2.5 in length.
constexpr double kClearGap = 6.25;
/// Below this share of the first mean square, the rest is rounding.
constexpr double kRounding = 1e-13;
/// A flat spectrum keeps this share of its second mean square.
constexpr double kFlat = 0.1;

/// The dimensions that unit rows span: fewer than their features if some are constant or dependent.
Index span_of(const Matrix& rows);
/// Collective. The same for atoms. Sparse ones are taken to span all their features.
Index span_of(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

/// Whether the first `dimension` mean squares fade and then end near the span, which shows features that are
/// constant within the group, and no subspace.
inline bool fades_out(const Vector& energies, Index dimension, Index span) {
  return 3 * dimension > 2 * span && dimension > 1 && energies[dimension - 1] < kFlat * energies[1];
}

/// The largest mean square of pure noise with this total, by the Marchenko-Pastur law.
double noise_edge(double total, Index points, Index dimensions);

}  // namespace ensc
