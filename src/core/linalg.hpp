#pragma once

#include "core/random.hpp"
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
