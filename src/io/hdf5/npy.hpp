#pragma once

#include "io/hdf5/array.hpp"

namespace ensc::h5 {

/// From a file's first bytes.
inline bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

/// An HDF5 file in memory whose dataset /X has its values in a NumPy file, so that HDF5 converts every type of
/// number.
Handle open_npy(const std::string& file);

/// The values of such a dataset, and otherwise null. HDF5 would open the file again for each run of values.
std::unique_ptr<Array> open_npy_array(const Object& dataset);

}  // namespace ensc::h5
