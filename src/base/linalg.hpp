#pragma once

#include <functional>

#include "base/random.hpp"
#include "ensc/types.hpp"

// Eigen's decompositions, compiled once.
namespace ensc {

struct Eigenpairs {
  Vector values;   ///< largest first
  Matrix vectors;  ///< one per column
};

Eigenpairs symmetric_eigenpairs(const Matrix& matrix);

/// Orthonormal columns whose leading spans hold those of `columns` (tall), even if it is rank deficient.
Matrix orthonormalized(const Matrix& columns);

/// Subspace iteration. So many times, the first `rank` columns of `basis` become an orthonormal basis of their
/// images under a symmetric operator. Further columns only pad the width, and stay as they are.
Matrix iterate_subspace(Matrix basis, Index rank, int iterations, const std::function<Matrix(Matrix&)>& apply);

/// An orthogonal change of basis, row -> row - (row * left) * right, at O(dimension x axes) per row.
struct Reflections {
  Matrix left;
  Matrix right;
};

/// The reflections whose first new coordinates lie along the orthonormal columns of `axes`.
Reflections reflections_onto(const Matrix& axes);

/// The matrix K for which c = K b minimises |b - rows' c|^2 + ridge |c|^2. With no ridge, the pseudo-inverse of
/// rows'.
Matrix ridge_inverse(const Matrix& rows, double ridge);

/// Entries uniform in [-1, 1).
Matrix random_matrix(Index rows, Index columns, Random random);

}  // namespace ensc
