#include "kernels/sparse.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int64_t;

template <int Width>
HWY_INLINE void add_panel(SparseView sparse, Block<const double> dense, double weight, Block<double> out) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  constexpr int vectors = Width / lanes;
  for (int64_t i = 0; i < out.rows; ++i) {
    Vec<double> sums[vectors];
    ENSC_UNROLL for (auto& sum : sums) sum = hn::Zero(d);
    for (int64_t entry = sparse.offsets[i]; entry < sparse.offsets[i + 1]; ++entry) {
      const double* from = dense.row(sparse.indices[entry]);
      const auto value = hn::Set(d, sparse.values[entry]);
      ENSC_UNROLL for (int v = 0; v < vectors; ++v) sums[v] =
          hn::MulAdd(value, hn::LoadU(d, from + v * lanes), sums[v]);
    }
    ENSC_UNROLL for (int v = 0; v < vectors; ++v) {
      double* to = out.row(i) + v * lanes;
      hn::StoreU(hn::MulAdd(hn::Set(d, weight), sums[v], hn::LoadU(d, to)), d, to);
    }
  }
}

template <int Width>
HWY_INLINE void add_panel(std::span<const SparseRun> sparse, Block<const float> dense, float weight,
                          Block<float> out) {
  constexpr int lanes = Width % kLanes<float> == 0 ? kLanes<float> : kSparseWidthStep;
  constexpr hn::CappedTag<float, lanes> d;
  for (const SparseRun& run : sparse) {
    const float* from[SparseRun::kLength];
    ENSC_UNROLL for (int i = 0; i < SparseRun::kLength; ++i) from[i] = dense.row(run.indices[i]);
    const std::array values = run.values;
    float* to = out.row(run.row);
    ENSC_UNROLL for (int j = 0; j < Width; j += lanes) {
      auto sum = hn::Mul(hn::Set(d, values[0]), hn::LoadU(d, from[0] + j));
      ENSC_UNROLL for (int i = 1; i < SparseRun::kLength; ++i) sum =
          hn::MulAdd(hn::Set(d, values[i]), hn::LoadU(d, from[i] + j), sum);
      hn::StoreU(hn::MulAdd(hn::Set(d, weight), sum, hn::LoadU(d, to + j)), d, to + j);
    }
  }
}

template <class Sparse, class T>
HWY_INLINE void step(Sparse sparse, Block<const T> dense, const T* own, Recurrence weights, Block<T> out) {
  const auto own_weight = static_cast<T>(weights.own_weight);
  const auto out_weight = static_cast<T>(weights.out_weight);
  for (int64_t i = 0; i < out.rows * out.stride; ++i) out.data[i] = own_weight * own[i] + out_weight * out.data[i];
  const auto weight = static_cast<T>(weights.product_weight);
  for (int64_t j = 0; j < out.columns; j += 32) {
    const int64_t width = std::min<int64_t>(out.columns - j, 32);
    const auto from = dense.part(0, j, dense.rows, width);
    const auto to = out.part(0, j, out.rows, width);
    if (width == 8) add_panel<8>(sparse, from, weight, to);
    if (width == 16) add_panel<16>(sparse, from, weight, to);
    if (width == 24) add_panel<24>(sparse, from, weight, to);
    if (width == 32) add_panel<32>(sparse, from, weight, to);
  }
}

void step_rows(SparseView sparse, Block<const double> dense, const double* own, Recurrence weights,
               Block<double> out) {
  step(sparse, dense, own, weights, out);
}
void step_runs(std::span<const SparseRun> sparse, Block<const float> dense, const float* own, Recurrence weights,
               Block<float> out) {
  step(sparse, dense, own, weights, out);
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(step_rows);
HWY_EXPORT(step_runs);

void sparse_step(SparseView sparse, Block<const double> dense, const double* own, Recurrence weights,
                 Block<double> out) {
  ENSC_DISPATCH(step_rows)(sparse, dense, own, weights, out);
}

void sparse_step(std::span<const SparseRun> sparse, Block<const float> dense, const float* own, Recurrence weights,
                 Block<float> out) {
  ENSC_DISPATCH(step_runs)(sparse, dense, own, weights, out);
}

}  // namespace ensc::kernels
#endif
