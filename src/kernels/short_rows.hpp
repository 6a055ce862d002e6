#pragma once

#include "kernels/products.hpp"

namespace ensc {

/// Vectors in 16 bits, each with a scale, laid out for their products with each other.
class ShortRows {
 public:
  /// Keeps the rows that it has, if the dimension is the same.
  void resize(Index count, Index dimension) {
    rows_ = memory_.block(count, round_up(dimension, kPadding));
    scales_.resize(round_up(count, 4));
  }
  /// Sets the rows from `first` on to short atoms, exactly.
  void copy(Index first, const Atoms& atoms, std::span<const Id> ids) {
    atoms.load_stored(ids, padded(first, std::ssize(ids)));
    for (const Id id : ids) scales_[first++] = atoms.scales[id];
  }
  /// Or to any dense atoms, in whole steps.
  void round(Index first, const Atoms& atoms, std::span<const Id> ids, double step) {
    atoms.load(ids, step, padded(first, std::ssize(ids)));
    std::fill_n(scales_.begin() + first, ids.size(), step);
  }
  /// `out` needs room for the count rounded up to a multiple of 4. The products among the first `known` rows may be
  /// left as they are.
  void multiply(kernels::Block<double> out, Index known = 0) const {
    kernels::gram(rows_, scales_.data(), out, known / 4 * 4);
  }

 private:
  static constexpr Index kPadding = 32;

  kernels::Block<std::int16_t> padded(Index first, Index count) {
    for (Index i = first; i < first + count; ++i) std::fill_n(rows_.row(i) + rows_.columns - kPadding, kPadding, 0);
    return rows_.part(first, 0, count, rows_.columns);
  }

  Scratch<std::int16_t> memory_;
  kernels::Block<std::int16_t> rows_;
  std::vector<double> scales_;
};

}  // namespace ensc
