#include "core/linalg.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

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

Singular singular_decomposition(const Matrix& matrix) {
  // QR first, so that the Jacobi sweeps run on a small square.
  const bool wide = matrix.cols() > matrix.rows();
  const Householder qr(wide ? Eigen::MatrixXd(matrix.transpose()) : Eigen::MatrixXd(matrix));
  const Eigen::MatrixXd square = qr.matrixQR().topRows(qr.cols()).triangularView<Eigen::Upper>();
  Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(square,
                                                                   Eigen::ComputeFullU | Eigen::ComputeFullV);
  svd.setThreshold(static_cast<double>(qr.rows()) * Eigen::NumTraits<double>::epsilon());
  const Index rank = svd.rank();
  Eigen::MatrixXd tall = Eigen::MatrixXd::Zero(qr.rows(), rank);
  tall.topRows(qr.cols()) = svd.matrixU().leftCols(rank);
  tall.applyOnTheLeft(qr.householderQ());
  Singular result{tall, svd.singularValues().head(rank), svd.matrixV().leftCols(rank)};
  if (wide) result.left.swap(result.right);
  return result;
}

Matrix random_matrix(Index rows, Index columns, Random random) {
  Matrix matrix(rows, columns);
  for (double& entry : std::span(matrix.data(), matrix.size())) entry = random.centred();
  return matrix;
}

}  // namespace ensc
