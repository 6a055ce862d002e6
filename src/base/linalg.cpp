#include "base/linalg.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace ensc {

using Householder = Eigen::HouseholderQR<Eigen::MatrixXd>;

Eigenpairs symmetric_eigenpairs(const Matrix& matrix) {
  if (matrix.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{Eigen::MatrixXd(matrix)};
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Matrix orthonormalized(const Matrix& columns) {
  Eigen::MatrixXd basis = Eigen::MatrixXd::Identity(columns.rows(), columns.cols());
  basis.applyOnTheLeft(Householder(Eigen::MatrixXd(columns)).householderQ());
  return basis;
}

Matrix iterate_subspace(Matrix basis, Index rank, int iterations, const std::function<Matrix(Matrix&)>& apply) {
  for (int i = 0; i < iterations; ++i) basis.leftCols(rank) = orthonormalized(apply(basis).leftCols(rank));
  return basis;
}

Reflections reflections_onto(const Matrix& axes) {
  const Householder qr{Eigen::MatrixXd(axes)};
  const Eigen::MatrixXd normals = qr.matrixQR().triangularView<Eigen::UnitLower>();
  const Eigen::MatrixXd overlaps = normals.transpose() * normals;
  // The product of the reflections is I - normals * mixing * normals' (the compact WY form).
  Eigen::MatrixXd mixing = qr.hCoeffs().asDiagonal();
  for (Index j = 1; j < axes.cols(); ++j) {
    mixing.col(j).head(j) = -mixing(j, j) * mixing.topLeftCorner(j, j).lazyProduct(overlaps.col(j).head(j)).eval();
  }
  const Eigen::MatrixXd left = normals * mixing;
  return {left, normals.transpose()};
}

Matrix ridge_inverse(const Matrix& rows, double ridge) {
  // A blocked QR first, so that the pivoted factorisation, which finds the rank, runs on a small matrix.
  const bool wide = rows.cols() > rows.rows();
  const Householder qr(wide ? Eigen::MatrixXd(rows.transpose()) : Eigen::MatrixXd(rows));
  const Index side = qr.cols();
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(2 * side, side);
  system.topRows(side) = qr.matrixQR().topRows(side).triangularView<Eigen::Upper>();
  system.bottomRows(side).diagonal().setConstant(std::sqrt(ridge));
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> small;
  small.setThreshold(static_cast<double>(qr.rows()) * Eigen::NumTraits<double>::epsilon());
  const Eigen::MatrixXd inverse =
      small.compute(system).solve(Eigen::MatrixXd(Eigen::MatrixXd::Identity(2 * side, side)));
  Eigen::MatrixXd tall = Eigen::MatrixXd::Zero(qr.rows(), side);
  tall.topRows(side) = inverse.transpose();
  tall.applyOnTheLeft(qr.householderQ());
  return wide ? Matrix(tall.transpose()) : Matrix(tall);
}

Matrix random_matrix(Index rows, Index columns, Random random) {
  Matrix matrix(rows, columns);
  for (double& entry : std::span(matrix.data(), matrix.size())) entry = random.centred();
  return matrix;
}

}  // namespace ensc
