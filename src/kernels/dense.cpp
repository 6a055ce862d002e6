#include "kernels/dense.hpp"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int64_t;

/// One register tile of multiply_add(). A partial tile is a single vector of out.columns lanes.

template <int Rows, int Vectors, bool Partial>
HWY_INLINE void multiply_tile(double scale, Factor left, Block<const double> right, Block<double> out) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  Vec<double> sums[Rows][Vectors];
  ENSC_UNROLL for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(d);
  for (int64_t k = 0; k < right.rows; ++k) {
    Vec<double> across[Vectors];
    ENSC_UNROLL for (int v = 0; v < Vectors; ++v) {
      across[v] = Partial ? load_first(right.row(k), out.columns) : hn::LoadU(d, right.row(k) + v * lanes);
    }
    ENSC_UNROLL for (int i = 0; i < Rows; ++i) {
      const auto weight = hn::Set(d, left.data[i * left.row_step + k * left.inner_step]);
      ENSC_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = hn::MulAdd(weight, across[v], sums[i][v]);
    }
  }
  ENSC_UNROLL for (int i = 0; i < Rows * Vectors; ++i) {
    double* to = out.row(i / Vectors) + i % Vectors * lanes;
    const auto old = Partial ? load_first(to, out.columns) : hn::LoadU(d, to);
    const auto total = hn::MulAdd(hn::Set(d, scale), sums[i / Vectors][i % Vectors], old);
    Partial ? store_first(total, to, out.columns) : hn::StoreU(total, d, to);
  }
}

template <int Vectors, bool Partial>
HWY_INLINE void multiply_panel(double scale, Factor left, Block<const double> right, Block<double> out) {
  int64_t i = 0;
  for (; i + 4 <= out.rows; i += 4, left.data += 4 * left.row_step) {
    multiply_tile<4, Vectors, Partial>(scale, left, right, out.part(i, 0, 4, out.columns));
  }
  const auto rest = out.part(i, 0, out.rows - i, out.columns);
  if (rest.rows == 1) multiply_tile<1, Vectors, Partial>(scale, left, right, rest);
  if (rest.rows == 2) multiply_tile<2, Vectors, Partial>(scale, left, right, rest);
  if (rest.rows == 3) multiply_tile<3, Vectors, Partial>(scale, left, right, rest);
}

void multiply_add(double scale, Factor left, Block<const double> right, Block<double> out) {
  constexpr int64_t depth = 128;  // a panel of `right` stays in L1
  constexpr int wide = kHas32Registers ? 4 : 3;
  constexpr auto lanes = kLanes<double>;
  for (int64_t k = 0; k < right.rows; k += depth, left.data += depth * left.inner_step) {
    for (int64_t j = 0; j < out.columns;) {
      const int64_t rest = out.columns - j;
      const int64_t width = rest >= wide * lanes ? wide * lanes
                            : rest >= 2 * lanes  ? 2 * lanes
                                                 : std::min(rest, lanes);
      const auto from = right.part(k, j, std::min(depth, right.rows - k), width);
      const auto to = out.part(0, j, out.rows, width);
      if (width == wide * lanes) {
        multiply_panel<wide, false>(scale, left, from, to);
      } else if (width == 2 * lanes) {
        multiply_panel<2, false>(scale, left, from, to);
      } else {
        multiply_panel<1, true>(scale, left, from, to);
      }
      j += width;
    }
  }
}

constexpr int kDotRows = kHas32Registers ? 6 : 4;
constexpr int kDotColumns = kHas32Registers ? 4 : 3;

/// The products of a few rows of `left`, from i on, with a few of `right`, from j on. Edges repeat the last row.
template <bool Mirror>
HWY_INLINE void dot_tile(Block<const double> left, int64_t i, Block<const double> right, int64_t j,
                         Block<double> out) {
  int64_t rows[kDotRows];
  int64_t columns[kDotColumns];
  Vec<double> sums[kDotRows][kDotColumns];
  ENSC_UNROLL for (int r = 0; r < kDotRows; ++r) {
    rows[r] = std::min(i + r, left.rows - 1);
    ENSC_UNROLL for (int c = 0; c < kDotColumns; ++c) sums[r][c] = hn::Zero(kTag<double>);
  }
  ENSC_UNROLL for (int c = 0; c < kDotColumns; ++c) columns[c] = std::min(j + c, right.rows - 1);
  const auto accumulate = [&](int64_t k, auto partial) HWY_ATTR {
    const auto load = [&](const double* from) HWY_ATTR {
      return partial ? load_first(from + k, left.columns - k) : hn::LoadU(kTag<double>, from + k);
    };
    Vec<double> others[kDotColumns];
    ENSC_UNROLL for (int c = 0; c < kDotColumns; ++c) others[c] = load(right.row(columns[c]));
    ENSC_UNROLL for (int r = 0; r < kDotRows; ++r) {
      const auto own = load(left.row(rows[r]));
      ENSC_UNROLL for (int c = 0; c < kDotColumns; ++c) sums[r][c] = hn::MulAdd(own, others[c], sums[r][c]);
    }
  };
  int64_t k = 0;
  for (; k + kLanes<double> <= left.columns; k += kLanes<double>) accumulate(k, std::false_type{});
  if (k < left.columns) accumulate(k, std::true_type{});
  ENSC_UNROLL for (int r = 0; r < kDotRows; ++r) {
    ENSC_UNROLL for (int c = 0; c < kDotColumns; ++c) {
      const auto product = sum_lanes<double>(sums[r][c]);
      out(rows[r], columns[c]) = product;
      if (Mirror) out(columns[c], rows[r]) = product;
    }
  }
}

template <bool Symmetric>
HWY_INLINE void all_dots(Block<const double> left, Block<const double> right, Block<double> out,
                         int64_t known = 0) {
  // As many rows of `right` as stay in L2.
  const int64_t band = 12 * std::max<int64_t>(1, 40000 / (sizeof(double) * (right.columns + 1)));
  for (int64_t first = 0; first < right.rows; first += band) {
    for (int64_t i = Symmetric ? std::max(first, known) : 0; i < left.rows; i += kDotRows) {
      const int64_t end = std::min({first + band, right.rows, Symmetric ? i + kDotRows : right.rows});
      for (int64_t j = first; j < end; j += kDotColumns) dot_tile<Symmetric>(left, i, right, j, out);
    }
  }
}

void row_products(Block<const double> left, Block<const double> right, Block<double> out) {
  all_dots<false>(left, right, out);
}
void gram_double(Block<const double> rows, Block<double> out, int64_t known) {
  all_dots<true>(rows, rows, out, known);
}

template <int Rows>
HWY_INLINE void multiply_columns(const double* const* vectors, Block<const double> columns, Block<double> out,
                                 double* peaks) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  constexpr int wide = kHas32Registers ? 4 : 2;
  Vec<double> most[Rows];
  ENSC_UNROLL for (auto& peak : most) peak = hn::Zero(d);
  for (int64_t j = 0; j < columns.columns; j += wide * lanes) {
    Vec<double> sums[Rows][wide];
    ENSC_UNROLL for (int i = 0; i < Rows * wide; ++i) sums[i / wide][i % wide] = hn::Zero(d);
    for (int64_t k = 0; k < columns.rows; ++k) {
      ENSC_UNROLL for (int i = 0; i < Rows * wide; ++i) {
        auto& sum = sums[i / wide][i % wide];
        sum = hn::MulAdd(hn::Set(d, vectors[i / wide][k]), hn::LoadU(d, &columns(k, j + i % wide * lanes)), sum);
      }
    }
    ENSC_UNROLL for (int i = 0; i < Rows * wide; ++i) {
      hn::StoreU(sums[i / wide][i % wide], d, &out(i / wide, j + i % wide * lanes));
      most[i / wide] = hn::Max(most[i / wide], hn::Abs(sums[i / wide][i % wide]));
    }
  }
  ENSC_UNROLL for (int i = 0; i < Rows; ++i) peaks[i] = hn::GetLane(hn::MaxOfLanes(d, most[i]));
}

void products_and_peaks(std::span<const double* const> vectors, Block<const double> columns, Block<double> out,
                        double* peaks) {
  const auto row = [&](int64_t i) { return out.part(i, 0, out.rows - i, out.columns); };
  int64_t i = 0;
  for (; i + 4 <= out.rows; i += 4) multiply_columns<4>(&vectors[i], columns, row(i), peaks + i);
  for (; i < out.rows; ++i) multiply_columns<1>(&vectors[i], columns, row(i), peaks + i);
}

/// Stores the totals of four vectors, each times `scale` and its own of the `others`.
HWY_INLINE void store_totals(const Vec<std::int32_t>* sums, double scale, const double* others, double* out) {
  constexpr auto d = kTag<std::int32_t>;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // Each step adds neighbours while it transposes.
  const auto fold = [](auto tag, auto one, auto other) HWY_ATTR {
    const auto low = hn::InterleaveLower(tag, hn::BitCast(tag, one), hn::BitCast(tag, other));
    const auto high = hn::InterleaveUpper(tag, hn::BitCast(tag, one), hn::BitCast(tag, other));
    return hn::Add(hn::BitCast(kTag<std::int32_t>, low), hn::BitCast(kTag<std::int32_t>, high));
  };
  const auto blocks = fold(kTag<int64_t>, fold(d, sums[0], sums[1]), fold(d, sums[2], sums[3]));
  const auto halve = [](auto vector) HWY_ATTR {
    const hn::Half<hn::DFromV<decltype(vector)>> half;
    return hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector));
  };
  const hn::FixedTag<double, 4> four;
  const auto factors = hn::Mul(hn::Set(four, scale), hn::LoadU(four, others));
#if HWY_TARGET == HWY_AVX2
  hn::StoreU(hn::Mul(hn::PromoteTo(four, halve(blocks)), factors), four, out);
#else
  hn::StoreU(hn::Mul(hn::PromoteTo(four, halve(halve(blocks))), factors), four, out);
#endif
#else
  for (int c = 0; c < 4; ++c) out[c] = scale * others[c] * hn::GetLane(hn::SumOfLanes(d, sums[c]));
#endif
}

template <bool Vnni>
void gram_of_shorts(Block<const std::int16_t> rows, const double* scales, Block<double> out, int64_t known) {
  constexpr int height = kHas32Registers ? 4 : 2;
  const auto load = [&](int64_t row, int64_t k) HWY_ATTR {
    return hn::Load(kTag<std::int32_t>,
                    reinterpret_cast<const std::int32_t*>(rows.row(std::min(row, rows.rows - 1)) + k));
  };
  const int64_t band = 4 * std::max<int64_t>(1, 3200 / rows.columns);  // rows that stay in L1
  for (int64_t first = 0; first < rows.rows; first += band) {
    for (int64_t i = std::max(first, known); i < rows.rows; i += height) {
      for (int64_t j = first; j <= std::min(i, first + band - 1); j += 4) {
        Vec<std::int32_t> sums[height][4];
        ENSC_UNROLL for (int n = 0; n < 4 * height; ++n) sums[n / 4][n % 4] = hn::Zero(kTag<std::int32_t>);
        for (int64_t k = 0; k < rows.columns; k += 2 * kLanes<std::int32_t>) {
          Vec<std::int32_t> others[4];
          ENSC_UNROLL for (int c = 0; c < 4; ++c) others[c] = load(j + c, k);
          ENSC_UNROLL for (int r = 0; r < height; ++r) {
            const auto own = load(i + r, k);
            ENSC_UNROLL for (int c = 0; c < 4; ++c) sums[r][c] = add_pair<Vnni>(sums[r][c], own, others[c]);
          }
        }
        ENSC_UNROLL for (int r = 0; r < height; ++r)
            store_totals(sums[r], scales[i + r], scales + j, &out(i + r, j));
      }
    }
  }
  for (int64_t i = 0; i < rows.rows; ++i) {
    for (int64_t j = std::max(i / 4 * 4 + 4, known); j < rows.rows; ++j) out(i, j) = out(j, i);
  }
}

void gram_short(Block<const std::int16_t> rows, const double* scales, Block<double> out, int64_t known) {
  // NOLINTNEXTLINE(misc-redundant-expression): the two are the same only where there is no VNNI
  (instruction_set().vnni ? gram_of_shorts<kMayHaveVnni> : gram_of_shorts<false>)(rows, scales, out, known);
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(multiply_add);
HWY_EXPORT(row_products);
HWY_EXPORT(products_and_peaks);
HWY_EXPORT(gram_double);
HWY_EXPORT(gram_short);

void multiply_add(double scale, Factor left, Block<const double> right, Block<double> out) {
  ENSC_DISPATCH(multiply_add)(scale, left, right, out);
}

void row_products(Block<const double> left, Block<const double> right, Block<double> out) {
  constexpr std::int64_t least_long = 64;
  if (left.columns >= least_long) return ENSC_DISPATCH(row_products)(left, right, out);
  // Short rows would spend their time adding up lanes, so multiply by a transposed copy.
  constexpr std::int64_t band = 128;
  constexpr std::int64_t stride = band + 8;  // an odd number of cache lines spreads over cache sets
  alignas(64) std::array<double, least_long * stride> memory;
  for (std::int64_t i = 0; i < out.rows; ++i) std::fill_n(out.row(i), out.columns, 0.0);
  for (std::int64_t first = 0; first < right.rows; first += band) {
    const std::int64_t count = std::min(band, right.rows - first);
    const Block<double> transposed{memory.data(), right.columns, count, stride};
    for (std::int64_t i = 0; i < count; ++i) {
      for (std::int64_t k = 0; k < right.columns; ++k) transposed(k, i) = right(first + i, k);
    }
    multiply_add(1, {left.data, left.stride, 1}, transposed, out.part(0, first, out.rows, count));
  }
}

void products_and_peaks(std::span<const double* const> vectors, Block<const double> columns, Block<double> out,
                        double* peaks) {
  ENSC_DISPATCH(products_and_peaks)(vectors, columns, out, peaks);
}

void gram(Block<const double> rows, Block<double> out, std::int64_t known) {
  rows.columns >= 32 ? ENSC_DISPATCH(gram_double)(rows, out, known) : row_products(rows, rows, out);
}

void gram(Block<const std::int16_t> rows, const double* scales, Block<double> out, std::int64_t known) {
  ENSC_DISPATCH(gram_short)(rows, scales, out, known);
}

}  // namespace ensc::kernels
#endif
