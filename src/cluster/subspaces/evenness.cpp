#include "cluster/subspaces/evenness.hpp"

#include "cluster/subspaces/spectrum.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

constexpr Index kLeastEvenRows = 30;
constexpr Index kMostEvenAxes = 16;
constexpr int kWhitenings = 4;

/// The mean log of the area around a row that holds no other, once their directions from the mean spread alike
/// along every axis (Tyler's iteration).
double mean_log_spacing(Matrix rows) {
  rows.rowwise() -= rows.colwise().mean().eval();
  for (int i = 0; i < kWhitenings; ++i) {
    const Eigenpairs axes = symmetric_eigenpairs(column_products(rows, rows));
    rows =
        product(rows, axes.vectors *
                          axes.values.cwiseMax(kRounding * axes.values[0]).cwiseSqrt().cwiseInverse().asDiagonal());
    for (auto row : rows.rowwise()) row.normalize();
  }
  Matrix cosines = row_products(rows, rows);
  cosines.diagonal().setConstant(-1);
  return static_cast<double>(rows.cols() - 1) / 2 *
         (1 - cosines.rowwise().maxCoeff().array()).max(1e-12).log().mean();
}

}  // namespace

double lumpiness(const Matrix& rows) {
  if (rows.rows() < kLeastEvenRows) return 0;
  const Matrix centred = rows.rowwise() - rows.colwise().mean();
  const Eigenpairs axes = symmetric_eigenpairs(column_products(centred, centred));
  const Index rank = std::min((axes.values.array() > 1e-11 * axes.values[0]).count(), kMostEvenAxes);
  const Matrix along = product(centred, axes.vectors.leftCols(rank));
  Random random(0);
  double most = 0;
  for (Index width = 2; width / 2 < rank; width *= 2) {
    const auto leading = along.leftCols(std::min(width, rank));
    const Matrix even = Matrix::NullaryExpr(leading.rows(), leading.cols(), [&] { return random.normal(); });
    most = std::max(most, mean_log_spacing(even) - mean_log_spacing(leading));
  }
  return most - 6 / std::sqrt(rows.rows());
}

}  // namespace ensc
