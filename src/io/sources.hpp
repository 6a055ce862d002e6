#pragma once

#include "core/point_source.hpp"
#include "io/array.hpp"
#include "io/catalog.hpp"

namespace ensc {

/// Which axis of a stored matrix holds the points. For a stack of images, the first or the last.
/// For a cube, the first two or the last two.
enum class Axis { rows, columns };

/// The matrix's size when `axis` holds the points.
struct Reading {
  Index points;
  Index features;
};
Reading reading_of(const StoredMatrix& matrix, Axis axis);

/// `values` has the shape of the matrix.
std::unique_ptr<PointSource> dense_source(const StoredMatrix& matrix, Axis axis, std::unique_ptr<Array> values);
/// Checks the structure as it reads. Indices may be unsorted, and repeated entries are added.
std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis);
/// Either of them.
std::unique_ptr<PointSource> stored_source(const StoredMatrix& matrix, Axis axis, ArrayOptions options = {});

}  // namespace ensc
