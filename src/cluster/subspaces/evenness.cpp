#include "cluster/subspaces/evenness.hpp"

#include "base/sampling.hpp"
#include "cluster/subspaces/clean_subspace.hpp"
#include "cluster/subspaces/nearest.hpp"
#include "cluster/subspaces/spectrum.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

constexpr Index kEvenSample = 600;
constexpr Index kMostEvenDimension = 32;
constexpr int kWhitenings = 6;

/// The mean log distance to the nearest other row, once their directions have the same mean square along every axis
/// (Tyler's iteration).
double mean_log_spacing(Matrix rows) {
  for (int i = 0; i < kWhitenings; ++i) {
    const Eigenpairs axes = symmetric_eigenpairs(column_products(rows, rows));
    rows = product(rows, axes.vectors * axes.values.cwiseMax(kRounding).cwiseSqrt().cwiseInverse().asDiagonal());
    rows.rowwise().normalize();
  }
  Matrix cosines = row_products(rows, rows).cwiseAbs();
  cosines.diagonal().setZero();
  return (cosines.rowwise().maxCoeff().unaryExpr(&distance_at).array() + 1e-9).log().mean();
}

Index test_evenness(const Atoms& atoms, std::span<const Id> ids) {
  const Matrix rows = rows_of(atoms, ids);
  const Index span = span_of(rows);
  const auto subspace = fit_clean_subspace(atoms, ids, span);
  const Index dimension = subspace ? subspace->basis.rows() : span;
  if (dimension > kMostEvenDimension || rows.rows() < 4 * dimension) return 0;
  // A subspace that leaves out some points leaves out structure.
  if (subspace && (subspace->distances(rows).array() > subspace->reach).count() > rows.rows() / 100) return 0;
  return unevenness(product(rows, principal_axes(rows, dimension, 2).vectors)) < 0.05 + 7 / std::sqrt(rows.rows())
             ? dimension
             : 0;
}

}  // namespace

double unevenness(const Matrix& rows) {
  if (rows.cols() == 1) return 0;
  Random random(0);
  const Matrix even = Matrix::NullaryExpr(rows.rows(), rows.cols(), [&] { return random.normal(); });
  return static_cast<double>(rows.cols() - 1) * (mean_log_spacing(even) - mean_log_spacing(rows));
}

std::optional<Index> evenly_filled_dimension(const Communicator& comm, const Atoms& atoms,
                                             std::span<const Id> ids) {
  if (atoms.is_sparse()) return std::nullopt;
  // Slots that are evenly spaced in their order would be spaced more evenly than chance, so they are drawn at
  // random.
  std::vector<Id> sample;
  for (const Id id : ids) {
    if (Random(0, id).below(std::ssize(ids)) < kEvenSample) sample.push_back(id);
  }
  const Index dimension =
      comm.compute_each<Index>(1, [&](Index) { return std::vector{test_evenness(atoms, sample)}; })[0][0];
  return dimension > 0 ? std::optional(dimension) : std::nullopt;
}

}  // namespace ensc
