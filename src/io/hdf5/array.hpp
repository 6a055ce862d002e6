#pragma once

#include <span>

#include "io/hdf5/h5.hpp"

namespace ensc {

/// The values of a numeric dataset of any layout. What the file does not hold reads as NaN: fill values, chunks
/// that were never written, and the parts of a virtual dataset that no source covers.
class Array {
 public:
  virtual ~Array() = default;
  /// Fills `out` with a box, in row-major order. Any thread may call it.
  virtual void read(const h5::Box& box, std::span<double> out) const = 0;
  /// The shape of the boxes that are quickest to read.
  [[nodiscard]] virtual h5::Shape chunk() const = 0;
};

struct ArrayOptions {
  bool unpack = true;   ///< apply scale_factor and add_offset
  int depth = 0;        ///< how many virtual datasets lead here
  bool imagery = true;  ///< apply the attributes of NEON, GDAL and ENVI
};

/// Refuses a dataset that lacks a filter, external storage, or a virtual source or part of one.
std::unique_ptr<Array> open_array(const h5::Object& dataset, ArrayOptions options = {});

/// The whole of a dataset.
std::vector<double> read_array(const h5::Object& dataset, ArrayOptions options = {});

}  // namespace ensc
