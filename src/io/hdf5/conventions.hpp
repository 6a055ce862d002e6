#pragma once

#include <span>

#include "io/hdf5/h5.hpp"

namespace ensc {

/// What a dataset's stored numbers stand for, by HDF5's own fill value and the attributes of netCDF, NEON, GDAL and
/// ENVI.
class Conventions {
 public:
  /// Refuses a scale, an offset or a range that is not a number. Without `imagery`, only netCDF's attributes count.
  Conventions(const h5::Object& dataset, bool imagery);

  [[nodiscard]] bool packed() const { return scale_ != 1 || offset_ != 0; }
  /// Turns missing values into NaN, and with `unpack`, stored numbers into the values that they stand for.
  void apply(std::span<double> values, bool unpack = true) const;

 private:
  std::vector<double> missing_;
  double least_ = -HUGE_VAL;
  double greatest_ = HUGE_VAL;
  double wrap_ = 0;  // added to negative numbers, for unsigned ones kept in a signed type
  double scale_ = 1;
  double offset_ = 0;
};

}  // namespace ensc
