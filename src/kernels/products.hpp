#pragma once

#include "base/linalg.hpp"
#include "base/range.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"
#include "kernels/dense.hpp"

// The kernels, for Eigen matrices. Eigen's own products are held to SSE2 in a portable binary.
// Everything here runs on the calling thread alone.
namespace ensc {

template <class T>
using ConstView = Eigen::Ref<const MatrixOf<T>>;

/// Any row-major Eigen object, or a part of one.
template <class Dense>
auto block_of(Dense&& matrix) {
  return kernels::Block<std::remove_pointer_t<decltype(matrix.data())>>{matrix.data(), matrix.rows(), matrix.cols(),
                                                                        matrix.outerStride()};
}

Matrix product(const ConstView<double>& left, const ConstView<double>& right);
/// It is quickest if the width is a multiple of kernels::kSparseWidthStep.
Matrix product(const SparseRows& left, const Matrix& right);
/// left' * right.
Matrix column_products(const ConstView<double>& left, const ConstView<double>& right);
/// left * right'.
Matrix row_products(const ConstView<double>& left, const ConstView<double>& right);
/// left * right', by oneDNN. The rounding depends on the shapes.
MatrixOf<float> row_products(const ConstView<float>& left, const ConstView<float>& right);

/// The atoms as rows.
Matrix rows_of(const Atoms& atoms, std::span<const Id> ids);

void reflect(const Reflections& reflections, Matrix& rows);

/// The leading uncentred principal axes of `rows` and their mean squares, by randomised subspace iteration.
Eigenpairs principal_axes(const Matrix& rows, Index count, int iterations);

/// The first address at or after `memory` that starts a 64-byte cache line.
template <class T>
T* cache_aligned(T* memory) {
  return memory + (64 - reinterpret_cast<std::uintptr_t>(memory) % 64) % 64 / sizeof(T);
}

/// Aligned memory that is kept between uses, for blocks of changing size.
template <class T>
class Scratch {
 public:
  /// Valid until the next call. A block with more rows of the same width keeps the old rows' values.
  kernels::Block<T> block(Index rows, Index columns) {
    constexpr Index line = 64 / sizeof(T);
    const Index stride = (divide_up(columns, line) | 1) * line;  // an odd number of lines spreads over cache sets
    if (std::ssize(memory_) < rows * stride + line) {
      std::vector<T> larger(rows * stride + line);
      if (!memory_.empty())
        std::copy_n(cache_aligned(memory_.data()), memory_.size() - line, cache_aligned(larger.data()));
      memory_ = std::move(larger);
    }
    return {cache_aligned(memory_.data()), rows, columns, stride};
  }

 private:
  std::vector<T> memory_;
};

}  // namespace ensc
