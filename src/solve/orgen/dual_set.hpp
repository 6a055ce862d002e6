#pragma once

#include "solve/orgen/problem.hpp"

namespace ensc {

/// The elastic net for one target on many atoms, solved in the dimension of the data or of the atoms' low-rank
/// part.
class DualSet {
 public:
  /// Minimises |target - A c|^2 / 2 + ridge |c|^2 / 2 + threshold |c|_1.
  DualSet(const Problem& problem, const Vector& target, double threshold, double ridge)
      : problem_(problem), target_(target), threshold_(threshold), ridge_(ridge) {}

  /// Whether a support of this size is better handled here than through its Gram matrix.
  [[nodiscard]] bool suits(Index support) const;

  struct Answer {
    Vector coefficients;
    bool is_loose = false;  ///< it may miss the tolerance
  };
  /// The coefficients of the atoms, from the guess `residual`, to within `tolerance` on their products with the
  /// residual. `support` is about how many will be nonzero. With `may_be_loose`, an iteration may stop sooner.
  [[nodiscard]] Answer solve(std::span<const Id> ids, Index support, const Vector& residual, double tolerance,
                             bool may_be_loose) const;

  /// The minimiser with these signs. Empty if rounding defeats it.
  [[nodiscard]] Vector solve_signed(std::span<const Id> ids, const Vector& signs) const;

 private:
  [[nodiscard]] Vector scores(std::span<const Id> ids, const Vector& residual) const;
  [[nodiscard]] Vector residual_of(std::span<const Id> ids, const Vector& coefficients) const;
  [[nodiscard]] Vector solve_on_low_rank(std::span<const Id> ids, Vector residual, double tolerance) const;
  [[nodiscard]] Vector refine(std::span<const Id> ids, const Vector& signs, const Matrix& rows,
                              bool approximate) const;

  const Problem& problem_;
  const Vector& target_;
  double threshold_;
  double ridge_;
};

}  // namespace ensc
