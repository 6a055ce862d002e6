#pragma once

#include "ensc/source.hpp"
#include "parallel/memory.hpp"

namespace ensc {

/// Products with a source that is streamed, each piece by one rank, and never held or expanded.
/// All calls are collective, take O((points + features) x width) memory, and give the same bits on any ranks.
class Projector {
 public:
  /// Reads the source twice, for the points' lengths. `width` is the most axes that will be asked for.
  Projector(const Communicator& comm, const PointSource& source, Index width);

  [[nodiscard]] std::uint64_t identity() const { return identity_; }

  /// The points that have no value in any feature. They count as zero.
  [[nodiscard]] const std::vector<Id>& missing() const { return missing_; }

  /// The leading uncentred principal axes as columns, by randomised subspace iteration.
  /// With `by_direction` they are those of the unit-length points.
  [[nodiscard]] Matrix principal_axes(Index count, bool by_direction, std::uint64_t seed) const;

  /// The points' coordinates along orthonormal `axes`: of the unit-length points with `by_direction`.
  [[nodiscard]] Matrix project(const Matrix& axes, bool by_direction) const;

 private:
  [[nodiscard]] Piece read(Index number) const;
  /// U * right, or U' * right, where U holds the unit-length points. The totals must stay within `bound`.
  [[nodiscard]] Matrix multiply(const Matrix& right, bool transpose, double bound) const;

  const Communicator& comm_;
  const PointSource& source_;
  std::uint64_t identity_ = 0;
  std::vector<Id> missing_;
  std::vector<int> exponents_;  // point i is 2^exponents_[i] * lengths_[i] long
  Vector lengths_;
};

}  // namespace ensc
