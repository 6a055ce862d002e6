#include "kernels/factor.hpp"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/factor.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int64_t;

/// Takes the rows from `first` to `row` out of the `height` rows that follow them.
HWY_INLINE void eliminate(Block<double> matrix, int64_t first, int64_t row, int64_t height) {
  if (row == first) return;
  const int64_t start = row / 8 * 8;  // keeps vectors aligned; what lands below the diagonal is never read
  const int64_t width = matrix.columns - start;
  kernels::multiply_add(-1, {&matrix(first, row), 1, matrix.stride}, matrix.part(first, start, row - first, width),
                        matrix.part(row, start, height, width));
}

/// Up to this size, plain loops beat vectors, whose loads would wait for the stores of single entries.
constexpr int64_t kTiny = 12;

HWY_INLINE bool tiny_cholesky(Block<double> matrix, double least_pivot) {
  std::array<double, kTiny> diagonal;
  for (int64_t i = 0; i < matrix.rows; ++i) diagonal[i] = matrix(i, i);
  for (int64_t i = 0; i < matrix.rows; ++i) {
    double scale = 0;
    for (int64_t j = i; j < matrix.rows; ++j) {
      double entry = matrix(i, j);
      for (int64_t k = 0; k < i; ++k) entry -= matrix(k, i) * matrix(k, j);
      if (j == i && !(entry > least_pivot * diagonal[i])) return false;
      if (j == i) scale = 1 / std::sqrt(entry);
      matrix(i, j) = entry * scale;
    }
  }
  return true;
}

bool cholesky(Block<double> matrix, double least_pivot) {
  if (matrix.rows <= kTiny) return tiny_cholesky(matrix, least_pivot);
  constexpr int64_t band = 16;
  const int64_t size = matrix.rows;
  std::array<double, band> diagonal{};
  for (int64_t first = 0; first < size; first += band) {
    const int64_t height = std::min(band, size - first);
    for (int64_t i = 0; i < height; ++i) diagonal[i] = matrix(first + i, first + i);
    eliminate(matrix, 0, first, height);
    for (int64_t i = first; i < first + height; ++i) {
      if (i % 4 == 0) eliminate(matrix, first, i, std::min<int64_t>(4, size - i));
      eliminate(matrix, i / 4 * 4, i, 1);
      double* row = matrix.row(i);
      if (!(row[i] > least_pivot * diagonal[i - first])) return false;
      const double scale = 1 / std::sqrt(row[i]);
      for (int64_t j = i / 8 * 8; j < size; ++j) row[j] = j < i ? 0 : row[j] * scale;
    }
  }
  return true;
}

void cholesky_solve(Block<const double> upper, double* HWY_RESTRICT vector) {
  const int64_t size = upper.rows;
  if (size <= 2 * kTiny) {
    for (int64_t i = 0; i < size; ++i) {
      double rest = vector[i];
      for (int64_t k = 0; k < i; ++k) rest -= upper(k, i) * vector[k];
      vector[i] = rest * (1 / upper(i, i));
    }
    for (int64_t i = size - 1; i >= 0; --i) {
      double rest = vector[i];
      for (int64_t k = size - 1; k > i; --k) rest -= upper(i, k) * vector[k];
      vector[i] = rest * (1 / upper(i, i));
    }
    return;
  }
  for (int64_t i = 0; i < size; ++i) {
    const double* row = upper.row(i);
    const double value = vector[i] /= row[i];
    for (int64_t j = i + 1; j < size; ++j) vector[j] -= value * row[j];
  }
  for (int64_t i = size - 1; i >= 0; --i) {
    vector[i] = (vector[i] - dot(upper.row(i) + i + 1, vector + i + 1, size - i - 1)) / upper(i, i);
  }
}

void back_substitute(Block<const double> rows, const std::int32_t* pivots, const double* right, double* solution) {
  constexpr auto d = kTag<double>;
  std::fill_n(solution, rows.columns, 0.0);
  // Several rows at a time, so that their long products do not wait for each other.
  constexpr int band = 8;
  for (int64_t end = rows.rows; end > 0; end -= band) {
    const int64_t first = std::max<int64_t>(end - band, 0);
    std::array<double, band> rest{};
    if (end < rows.rows) {
      Vec<double> sums[band];  // NOLINT(modernize-avoid-c-arrays): see tiles.cpp
      ENSC_UNROLL for (auto& sum : sums) sum = hn::Zero(d);
      for (int64_t j = 0; j < rows.columns; j += kLanes<double>) {
        const auto known = hn::LoadU(d, solution + j);
        ENSC_UNROLL for (int r = 0; r < band; ++r) sums[r] =
            hn::MulAdd(hn::Load(d, rows.row(first + r) + j), known, sums[r]);
      }
      ENSC_UNROLL for (int r = 0; r < band; ++r) rest[r] = sum_lanes<double>(sums[r]);
    }
    ENSC_UNROLL for (int r = band - 1; r >= 0; --r) {
      const int64_t i = first + r;
      if (i >= end) continue;
      const double* column = rows.row(first) + pivots[i];
      const double value = solution[pivots[i]] = (right[i] - rest[r]) * (1 / column[r * rows.stride]);
      ENSC_UNROLL for (int above = 0; above < r; ++above) rest[above] += value * column[above * rows.stride];
    }
  }
}

void rotate_rows(double cosine, double sine, double* HWY_RESTRICT upper, double* HWY_RESTRICT lower,
                 int64_t count) {
  for (int64_t j = 0; j < count; ++j) {
    const double old = upper[j];
    upper[j] = cosine * old + sine * lower[j];
    lower[j] = cosine * lower[j] - sine * old;
  }
}

template <int Vectors>
HWY_INLINE void append_part(Block<double> rows, const NewRow& row, Remainder remainder, int64_t first) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  Vec<double> sums[Vectors];  // NOLINT(modernize-avoid-c-arrays): see tiles.cpp
  ENSC_UNROLL for (int v = 0; v < Vectors; ++v) {
    const int64_t at = first + v * lanes;
    sums[v] = (Vectors - v) * lanes > 8
                  ? hn::LoadU(d, row.source.data() + at)
                  : load_first(row.source.data() + at, std::clamp<int64_t>(std::ssize(row.source) - at, 0, lanes));
  }
  double* line = rows.data;
  for (int64_t i = 0; i < rows.rows; ++i, line += rows.stride) {
    const auto weight = hn::Set(d, line[row.pivot]);
    ENSC_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] =
        hn::NegMulAdd(weight, hn::Load(d, line + first + v * lanes), sums[v]);
  }
  const auto scale = hn::Set(d, row.scale);
  const auto weight = hn::Set(d, row.weight);
  ENSC_UNROLL for (int v = 0; v < Vectors; ++v) {
    const int64_t at = first + v * lanes;
    const auto entries = hn::Mul(sums[v], scale);
    hn::Store(entries, d, line + at);
    hn::StoreU(hn::NegMulAdd(weight, entries, hn::LoadU(d, remainder.slopes + at)), d, remainder.slopes + at);
    hn::StoreU(hn::NegMulAdd(entries, entries, hn::LoadU(d, remainder.curvatures + at)), d,
               remainder.curvatures + at);
  }
}

/// Takes as many whole registers at a time as there are, then the rest at once.
template <int Vectors>
HWY_INLINE void append_from(Block<double> rows, const NewRow& row, Remainder remainder, int64_t first) {
  for (; first + Vectors * kLanes<double> <= rows.columns; first += Vectors * kLanes<double>)
    append_part<Vectors>(rows, row, remainder, first);
  if constexpr (Vectors * kLanes < double >> 8) {
    if (first < rows.columns) append_from<Vectors - 8 / kLanes<double>>(rows, row, remainder, first);
  }
}

void append_row(Block<double> rows, const NewRow& row, Remainder remainder) {
  append_from<kHas32Registers ? 16 : kLanes<double> == 1 ? 8 : 12>(rows, row, remainder, 0);
}

void restore_row(std::span<const double> row, double weight, Remainder remainder) {
  double* HWY_RESTRICT slopes = remainder.slopes;
  double* HWY_RESTRICT curvatures = remainder.curvatures;
  for (std::size_t j = 0; j < row.size(); ++j) {
    const double entry = row[j];
    slopes[j] += weight * entry;
    curvatures[j] += entry * entry;
  }
}

int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                       double* gains, int64_t count) {
  constexpr auto d = kTag<double>;
  auto most = hn::Zero(d);
  for (int64_t j = 0; j < count; j += kLanes<double>) {
    const auto excess = hn::Max(hn::Sub(hn::Abs(hn::LoadU(d, slopes + j)), hn::LoadU(d, limits + j)), hn::Zero(d));
    const auto gain = hn::Div(hn::Mul(excess, excess), hn::Max(hn::LoadU(d, curvatures + j), hn::Set(d, floor)));
    hn::StoreU(gain, d, gains + j);
    most = hn::Max(most, gain);
  }
  const auto tied = hn::Mul(hn::MaxOfLanes(d, most), hn::Set(d, 1 - 1e-9));
  for (int64_t first = 0; first < count; first += 64) {  // a word at a time, since the place is unpredictable
    std::uint64_t best = 0;
    for (int64_t j = first; j < std::min(first + 64, count); j += kLanes<double>)
      best |= mask_bits<double>(hn::Gt(hn::LoadU(d, gains + j), tied)) << (j - first);
    if (best != 0) return first + std::countr_zero(best);
  }
  return -1;
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(cholesky);
HWY_EXPORT(cholesky_solve);
HWY_EXPORT(back_substitute);
HWY_EXPORT(rotate_rows);
HWY_EXPORT(append_row);
HWY_EXPORT(restore_row);
HWY_EXPORT(steepest_entry);

bool cholesky(Block<double> matrix, double least_pivot) { return ENSC_DISPATCH(cholesky)(matrix, least_pivot); }

void cholesky_solve(Block<const double> upper, double* vector) { ENSC_DISPATCH(cholesky_solve)(upper, vector); }

void back_substitute(Block<const double> rows, const std::int32_t* pivots, const double* right, double* solution) {
  ENSC_DISPATCH(back_substitute)(rows, pivots, right, solution);
}

void rotate_rows(double cosine, double sine, double* upper, double* lower, std::int64_t count) {
  ENSC_DISPATCH(rotate_rows)(cosine, sine, upper, lower, count);
}

void append_row(Block<double> rows, const NewRow& row, Remainder remainder) {
  ENSC_DISPATCH(append_row)(rows, row, remainder);
}

void restore_row(std::span<const double> row, double weight, Remainder remainder) {
  ENSC_DISPATCH(restore_row)(row, weight, remainder);
}

std::int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                            double* gains, std::int64_t count) {
  return ENSC_DISPATCH(steepest_entry)(slopes, limits, curvatures, floor, gains, count);
}

}  // namespace ensc::kernels
#endif
