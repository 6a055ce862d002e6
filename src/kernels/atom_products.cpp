#include "kernels/atom_products.hpp"

#include "base/sparse.hpp"
#include "kernels/sparse.hpp"

namespace ensc {
namespace {

constexpr int kAxisIterations = 2;

/// Sparse atoms are wide, so their subspace iteration runs on the side of the points, and over the features in use.
class SparseAxes {
 public:
  SparseAxes(const Atoms& atoms, std::span<const Id> ids, Index count) : rows_(sparse_rows_of(atoms, ids)) {
    std::vector<Id> places(atoms.dimension, -1);
    for (Id& feature : rows_.indices) {
      if (places[feature] < 0) {
        places[feature] = static_cast<Id>(used_.size());
        used_.push_back(feature);
      }
      feature = places[feature];
    }
    columns_ = transposed(rows_, std::ssize(used_));
    const Index width = round_up(count + 4, kernels::kSparseWidthStep);
    const Index rank = std::min(width, rows_.rows());
    basis_ = random_matrix(rows_.rows(), width, Random(0));
    basis_.rightCols(width - rank).setZero();
    const auto apply = [&](const Matrix& basis) { return product(rows_, product(columns_, basis)); };
    basis_ = iterate_subspace(std::move(basis_), rank, kAxisIterations, apply);
    images_ = apply(basis_);
    const Eigenpairs small = symmetric_eigenpairs(column_products(basis_, images_));
    energies_ = small.values.head(count).cwiseMax(0);
    const Vector inverse =
        (energies_.array() > 1e-14 * energies_[0]).select(energies_.cwiseSqrt().cwiseInverse(), 0);
    turn_ = small.vectors.leftCols(count) * inverse.asDiagonal();
  }

  [[nodiscard]] Matrix coordinates() const { return product(images_, turn_); }
  [[nodiscard]] Eigenpairs axes(Index dimension) const {
    Eigenpairs pairs{energies_ / static_cast<double>(rows_.rows()), Matrix::Zero(dimension, turn_.cols())};
    pairs.vectors(used_, Eigen::indexing::all) = product(product(columns_, basis_), turn_);
    return pairs;
  }

 private:
  SparseRows rows_;
  SparseRows columns_;
  std::vector<Id> used_;
  Matrix basis_;
  Matrix images_;  // rows * rows' * basis_
  Vector energies_;
  Matrix turn_;
};

}  // namespace

Matrix products_with(const Atoms& atoms, std::span<const Id> ids, const ConstView<double>& directions) {
  if (!atoms.is_sparse()) return row_products(directions, rows_of(atoms, ids));
  Matrix by_direction(directions.rows(), std::ssize(ids));
  for (Index i = 0; i < directions.rows(); ++i)
    atoms.dot(ids, directions.row(i).data(), by_direction.row(i).data());
  return by_direction;
}

double product_of(const Atoms& atoms, Id one, Id other) {
  if (!atoms.is_sparse()) {
    const Matrix pair = rows_of(atoms, std::array{one, other});
    return pair.row(0).dot(pair.row(1));
  }
  const SparseRows pair = sparse_rows_of(atoms, std::array{one, other});
  double sum = 0;
  for (Index i = 0, j = pair.offsets[1]; i < pair.offsets[1] && j < pair.offsets[2];) {
    const Id feature = pair.indices[i];
    if (feature == pair.indices[j]) sum += pair.values[i] * pair.values[j];
    i += feature <= pair.indices[j] ? 1 : 0;
    j += pair.indices[j] <= feature ? 1 : 0;
  }
  return sum;
}

SparseRows sparse_rows_of(const Atoms& atoms, std::span<const Id> ids) {
  SparseRows rows;
  for (const Id id : ids) {
    atoms.for_each_stored(id, [&](Id feature, double value) {
      if (value != 0) rows.add(feature, atoms.scales[id] * value);
    });
    rows.end_row();
  }
  return rows;
}

Eigenpairs principal_axes(const Atoms& atoms, std::span<const Id> ids, Index count) {
  return atoms.is_sparse() ? SparseAxes(atoms, ids, count).axes(atoms.dimension)
                           : principal_axes(rows_of(atoms, ids), count, kAxisIterations);
}

Matrix principal_coordinates(const Atoms& atoms, std::span<const Id> ids, Index count) {
  if (atoms.is_sparse()) return SparseAxes(atoms, ids, count).coordinates();
  const Matrix rows = rows_of(atoms, ids);
  return product(rows, principal_axes(rows, count, kAxisIterations).vectors);
}

}  // namespace ensc
