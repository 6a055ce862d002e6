#include "kernels/factor.hpp"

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

bool cholesky(Block<double> matrix, double least_pivot) {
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
  std::fill_n(solution, rows.columns, 0.0);
  // Four rows at a time, so that their long products do not wait for each other.
  for (int64_t end = rows.rows; end > 0; end -= 4) {
    const int64_t first = std::max<int64_t>(end - 4, 0);
    std::array<double, 4> rest{};
    for (int64_t i = first; i < end; ++i) rest[i - first] = right[i] - dot(rows.row(i), solution, rows.columns);
    for (int64_t i = end - 1; i >= first; --i) {
      const double value = rest[i - first] * (1 / rows(i, pivots[i]));
      solution[pivots[i]] = value;
      for (int64_t above = first; above < i; ++above) rest[above - first] -= value * rows(above, pivots[i]);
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

void apply_row(RowUpdate update, double* HWY_RESTRICT row, double* HWY_RESTRICT slopes,
               double* HWY_RESTRICT curvatures, int64_t count) {
  for (int64_t j = 0; j < count; ++j) {
    row[j] *= update.scale;
    slopes[j] -= update.weight * row[j];
    curvatures[j] -= update.sign * row[j] * row[j];
  }
}

int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                       double* gains, int64_t count) {
  constexpr auto d = kTag<double>;
  auto most = hn::Zero(d);
  for (int64_t j = 0; j < count; j += kLanes<double>) {
    const int64_t lanes = std::min(kLanes<double>, count - j);
    const auto excess =
        hn::Max(hn::Sub(hn::Abs(load_first(slopes + j, lanes)), load_first(limits + j, lanes)), hn::Zero(d));
    const auto gain =
        hn::Div(hn::Mul(excess, excess), hn::Max(load_first(curvatures + j, lanes), hn::Set(d, floor)));
    store_first(gain, gains + j, lanes);
    most = hn::Max(most, gain);
  }
  const auto tied = hn::Mul(hn::MaxOfLanes(d, most), hn::Set(d, 1 - 1e-9));
  for (int64_t j = 0; j < count; j += kLanes<double>) {
    const auto lane =
        hn::FindFirstTrue(d, hn::Gt(load_first(gains + j, std::min(kLanes<double>, count - j)), tied));
    if (lane >= 0) return j + lane;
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
HWY_EXPORT(apply_row);
HWY_EXPORT(steepest_entry);

bool cholesky(Block<double> matrix, double least_pivot) { return ENSC_DISPATCH(cholesky)(matrix, least_pivot); }

void cholesky_solve(Block<const double> upper, double* vector) { ENSC_DISPATCH(cholesky_solve)(upper, vector); }

void back_substitute(Block<const double> rows, const std::int32_t* pivots, const double* right, double* solution) {
  ENSC_DISPATCH(back_substitute)(rows, pivots, right, solution);
}

void rotate_rows(double cosine, double sine, double* upper, double* lower, std::int64_t count) {
  ENSC_DISPATCH(rotate_rows)(cosine, sine, upper, lower, count);
}

void apply_row(RowUpdate update, double* row, double* slopes, double* curvatures, std::int64_t count) {
  ENSC_DISPATCH(apply_row)(update, row, slopes, curvatures, count);
}

std::int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                            double* gains, std::int64_t count) {
  return ENSC_DISPATCH(steepest_entry)(slopes, limits, curvatures, floor, gains, count);
}

}  // namespace ensc::kernels
#endif
