#pragma once

#include <atomic>
#include <cmath>

#include "ensc/types.hpp"

namespace ensc {

/// A matrix of sums kept in 64-bit fixed point. Integer addition is associative, so the totals do not depend on
/// which thread or rank adds which term, or when.
class FixedSum {
 public:
  /// `bound` must exceed the magnitude of every term and total. The resolution is about bound * 2^-61.
  FixedSum(Index rows, Index columns, double bound)
      : counts_(MatrixOf<std::int64_t>::Zero(rows, columns)), unit_(std::ldexp(1.0, std::ilogb(bound) - 61)) {}

  /// Adds `terms` to the rows from `first_row` on. Thread safe.
  void add(const Matrix& terms, Index first_row = 0) {
    std::int64_t* counts = counts_.data() + first_row * counts_.cols();
    const double per_unit = 1 / unit_;
    for (Index i = 0; i < terms.size(); ++i) {
      const auto count = static_cast<std::int64_t>(terms.data()[i] * per_unit);
      if (count != 0) std::atomic_ref(counts[i]).fetch_add(count, std::memory_order_relaxed);
    }
  }

  /// For adding up across ranks.
  std::span<std::int64_t> counts() { return {counts_.data(), static_cast<std::size_t>(counts_.size())}; }
  [[nodiscard]] Matrix totals() const { return counts_.cast<double>() * unit_; }

 private:
  MatrixOf<std::int64_t> counts_;
  double unit_;
};

}  // namespace ensc
