#pragma once

#include <cstdint>
#include <span>

// Dense products on raw memory. Each output entry is summed in an order that depends only on the inner dimension,
// so it does not change with the rows or columns computed beside it.
namespace ensc::kernels {

/// A row-major block of someone else's memory.
template <class T>
struct Block {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;

  [[nodiscard]] T* row(std::int64_t i) const { return data + i * stride; }
  [[nodiscard]] T& operator()(std::int64_t i, std::int64_t j) const { return data[i * stride + j]; }
  [[nodiscard]] Block part(std::int64_t i, std::int64_t j, std::int64_t height, std::int64_t width) const {
    return {row(i) + j, height, width, stride};
  }
  operator Block<const T>() const { return {data, rows, columns, stride}; }  // NOLINT(google-explicit-constructor)
};

/// The left factor of a product: entry (i, k) is data[i * row_step + k * inner_step].
struct Factor {
  const double* data;
  std::int64_t row_step;
  std::int64_t inner_step;
};

/// out += scale * left * right.
void multiply_add(double scale, Factor left, Block<const double> right, Block<double> out);

/// out = left * right'.
void row_products(Block<const double> left, Block<const double> right, Block<double> out);

/// Row i of `out` becomes vectors[i] * columns, and peaks[i] its largest magnitude. The columns must be a multiple
/// of 32.
void products_and_peaks(std::span<const double* const> vectors, Block<const double> columns, Block<double> out,
                        double* peaks);

/// out = rows * rows'. The products among the first `known` rows, a multiple of 4, may be left as they are.
void gram(Block<const double> rows, Block<double> out, std::int64_t known = 0);

/// The same for rows shorter than 2^15.5, whose sums are exact, times the two rows' `scales`. The rows must be
/// aligned, and padded with zeros to a multiple of 32 values. `scales` and `out` need room for their sizes rounded
/// up to a multiple of 4.
void gram(Block<const std::int16_t> rows, const double* scales, Block<double> out, std::int64_t known);

}  // namespace ensc::kernels
