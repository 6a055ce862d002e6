#pragma once

#include <cstdint>

#include "kernels/dense.hpp"

// Cholesky factors, and the vector steps that keep one up to date.
namespace ensc::kernels {

/// Overwrites the upper triangle with U, where matrix = U' U. Returns false if a pivot is not above
/// `least_pivot` times its diagonal entry.
bool cholesky(Block<double> matrix, double least_pivot = 0);

/// vector = (U' U)^-1 vector.
void cholesky_solve(Block<const double> upper, double* vector);

/// Solves rows * solution = right, where column pivots[i] of `rows` is zero below row i and the solution is zero
/// outside those columns.
void back_substitute(Block<const double> rows, const std::int32_t* pivots, const double* right, double* solution);

/// (upper, lower) = (cosine * upper + sine * lower, cosine * lower - sine * upper).
void rotate_rows(double cosine, double sine, double* upper, double* lower, std::int64_t count);

/// Scales `row`, then slopes -= weight * row and curvatures -= sign * row^2.
struct RowUpdate {
  double scale;
  double weight;
  double sign;
};
void apply_row(RowUpdate update, double* row, double* slopes, double* curvatures, std::int64_t count);

/// The i with |slopes[i]| > limits[i] and the largest (|slopes[i]| - limits[i])^2 / max(curvatures[i], floor), or
/// -1. The first wins among near ties. `gains` is scratch.
std::int64_t steepest_entry(const double* slopes, const double* limits, const double* curvatures, double floor,
                            double* gains, std::int64_t count);

}  // namespace ensc::kernels
