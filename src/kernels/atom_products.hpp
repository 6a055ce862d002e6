#pragma once

#include "kernels/products.hpp"

// Products with some of the atoms, which never expand sparse ones.
namespace ensc {

/// A row per row of `directions`, and a column per atom.
Matrix products_with(const Atoms& atoms, std::span<const Id> ids, const ConstView<double>& directions);

/// It has the same bits on any processor, and in either order.
double product_of(const Atoms& atoms, Id one, Id other);

/// The atoms as sparse rows.
SparseRows sparse_rows_of(const Atoms& atoms, std::span<const Id> ids);

/// The leading uncentred principal axes of the atoms, and their mean squares.
Eigenpairs principal_axes(const Atoms& atoms, std::span<const Id> ids, Index count);
/// The atoms' coordinates along those.
Matrix principal_coordinates(const Atoms& atoms, std::span<const Id> ids, Index count);

}  // namespace ensc
