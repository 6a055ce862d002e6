#pragma once

#include "ensc/source.hpp"
#include "io/formats/format.hpp"
#include "io/hdf5/array.hpp"

namespace ensc {

/// The matrix's size when `axis` holds the points.
struct Reading {
  Index points;
  Index features;
};
Reading reading_of(const StoredMatrix& matrix, Axis axis);

/// Checks the structure as it reads. Indices may be unsorted, and repeated entries are added.
std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis);
/// For a matrix of any form.
std::unique_ptr<PointSource> stored_source(const StoredMatrix& matrix, Axis axis, ArrayOptions options = {});

}  // namespace ensc
