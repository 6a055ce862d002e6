#pragma once

#include <array>
#include <span>

#include "kernels/dense.hpp"

// Products of a sparse matrix and a block whose width is a multiple of kSparseWidthStep.
namespace ensc::kernels {

constexpr std::int64_t kSparseWidthStep = 8;

/// The rows of a sparse matrix: entries offsets[i] to offsets[i + 1] belong to row i.
struct SparseView {
  const std::int64_t* offsets;
  const std::int32_t* indices;
  const double* values;
};

/// Four entries of a row, padded with zeros. A list of them has no row ends for a processor to mispredict.
struct SparseRun {
  static constexpr int kLength = 4;
  std::int32_t row;
  std::array<std::int32_t, kLength> indices;
  std::array<float, kLength> values;
};

/// One step of a three-term recurrence: out = product_weight * sparse * dense + own_weight * own + out_weight *
/// out.
struct Recurrence {
  double product_weight = 1;
  double own_weight = 0;
  double out_weight = 0;
};

/// `own` has the shape of `out`, and neither has gaps between rows.
void sparse_step(SparseView sparse, Block<const double> dense, const double* own, Recurrence weights,
                 Block<double> out);
void sparse_step(std::span<const SparseRun> sparse, Block<const float> dense, const float* own, Recurrence weights,
                 Block<float> out);

}  // namespace ensc::kernels
