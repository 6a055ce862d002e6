#include "kernels/products.hpp"

#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <new>

#include "kernels/sparse.hpp"

namespace ensc {

Matrix product(const ConstView<double>& left, const ConstView<double>& right) {
  Matrix out = Matrix::Zero(left.rows(), right.cols());
  constexpr Index band = 128;  // rows of `left` and `out` that stay in cache
  for (Index i = 0; i < left.rows(); i += band) {
    kernels::multiply_add(1, {left.row(i).data(), left.outerStride(), 1}, block_of(right),
                          block_of(out.middleRows(i, std::min(band, left.rows() - i))));
  }
  return out;
}

Matrix product(const SparseRows& left, const Matrix& right) {
  if (const Index width = round_up(right.cols(), kernels::kSparseWidthStep); width != right.cols()) {
    Matrix padded = Matrix::Zero(right.rows(), width);
    padded.leftCols(right.cols()) = right;
    return product(left, padded).leftCols(right.cols());
  }
  Matrix out = Matrix::Zero(left.rows(), right.cols());
  kernels::sparse_step({left.offsets.data(), left.indices.data(), left.values.data()}, block_of(right), out.data(),
                       {}, block_of(out));
  return out;
}

Matrix column_products(const ConstView<double>& left, const ConstView<double>& right) {
  Matrix out = Matrix::Zero(left.cols(), right.cols());
  kernels::multiply_add(1, {left.data(), 1, left.outerStride()}, block_of(right), block_of(out));
  return out;
}

Matrix row_products(const ConstView<double>& left, const ConstView<double>& right) {
  Matrix out(left.rows(), right.rows());
  kernels::row_products(block_of(left), block_of(right), block_of(out));
  return out;
}

MatrixOf<float> row_products(const ConstView<float>& left, const ConstView<float>& right) {
  MatrixOf<float> out(left.rows(), right.rows());
  if (out.size() == 0) return out;
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);  // oneDNN takes its thread count from OpenMP
  const auto status = dnnl_sgemm('N', 'T', out.rows(), out.cols(), left.cols(), 1, left.data(), left.outerStride(),
                                 right.data(), right.outerStride(), 0, out.data(), out.cols());
  omp_set_num_threads(threads);
  if (status != dnnl_success) throw std::bad_alloc();
  return out;
}

Matrix rows_of(const Atoms& atoms, std::span<const Id> ids) {
  Matrix rows(std::ssize(ids), atoms.dimension);
  atoms.load(ids, block_of(rows));
  return rows;
}

void reflect(const Reflections& reflections, Matrix& rows) {
  const Matrix along = product(rows, reflections.left);
  kernels::multiply_add(-1, {along.data(), along.cols(), 1}, block_of(reflections.right), block_of(rows));
}

Eigenpairs principal_axes(const Matrix& rows, Index count, int iterations) {
  const Index width = std::min(round_up(count + 4, 8), rows.cols());
  const Matrix basis =
      iterate_subspace(random_matrix(rows.cols(), width, Random(0)), width, iterations,
                       [&](const Matrix& columns) { return column_products(rows, product(rows, columns)); });
  const Matrix projected = product(rows, basis);
  const Eigenpairs small = symmetric_eigenpairs(column_products(projected, projected));
  return {small.values.head(count).cwiseMax(0) / static_cast<double>(rows.rows()),
          product(basis, small.vectors.leftCols(count))};
}

}  // namespace ensc
