#pragma once

#include "core/point_source.hpp"
#include "io/catalog.hpp"

namespace ensc {

/// Which axis of a stored matrix holds the points. For a stack of images, the first or the last.
enum class Axis { rows, columns };

/// The matrix's size when `axis` holds the points.
struct Reading {
  Index points;
  Index features;
};
Reading reading_of(const StoredMatrix& matrix, Axis axis);

std::unique_ptr<PointSource> dense_source(const StoredMatrix& matrix, Axis axis);
/// Checks the structure as it reads. Indices may be unsorted, and repeated entries are added.
std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis);
/// Either of them.
std::unique_ptr<PointSource> stored_source(const StoredMatrix& matrix, Axis axis);

}  // namespace ensc
