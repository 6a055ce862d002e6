#pragma once

#include <cstdint>
#include <span>

#include "kernels/dense.hpp"

// Cholesky factors, and the vector steps that keep one up to date.
namespace ensc::kernels {

/// Overwrites the upper triangle with U, where matrix = U' U. Returns false if a pivot is not above
/// `least_pivot` times its diagonal entry.
bool cholesky(Block<double> matrix, double least_pivot = 0);

/// vector = (U' U)^-1 vector.
void cholesky_solve(Block<const double> upper, double* vector);

/// Solves rows * solution = right, where column pivots[i] of `rows` is zero below row i and the solution is zero
/// outside those columns. The width must be a multiple of 8, and the rows aligned.
void back_substitute(Block<const double> rows, const std::int32_t* pivots, const double* right, double* solution);

/// (upper, lower) = (cosine * upper + sine * lower, cosine * lower - sine * upper).
void rotate_rows(double cosine, double sine, double* upper, double* lower, std::int64_t count);

/// What the rows of a factor leave of a quadratic: each row takes weight * row from the slopes, and row^2 from the
/// curvatures.
struct Remainder {
  double* slopes;
  double* curvatures;
};

struct NewRow {
  std::span<const double> source;  ///< zeros follow it
  std::int64_t pivot;              ///< a column
  double scale;
  double weight;
};

/// Writes scale * (source - the sum of rows(i, pivot) * row i) after the last of `rows`, and takes it from the
/// remainder. The width must be a multiple of 8, and the rows aligned.
void append_row(Block<double> rows, const NewRow& row, Remainder remainder);

/// Gives a row back to the remainder.
void restore_row(std::span<const double> row, double weight, Remainder remainder);

/// The i with |slopes[i]| > limits[i] and the largest (|slopes[i]| - limits[i])^2 / max(curvatures[i], floor), or
/// -1. The first wins among near ties. `gains` is scratch. The count must be a multiple of 8.
std::int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                            double* gains, std::int64_t count);

}  // namespace ensc::kernels
