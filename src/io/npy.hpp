#pragma once

#include "io/array.hpp"

namespace ensc::h5 {

/// An HDF5 file in memory whose dataset /X has its values in a NumPy file, so that HDF5 converts every type of
/// number.
Handle open_npy(const std::string& file);

/// For such a dataset in Fortran order, the array with its axes turned back. Otherwise null.
std::unique_ptr<Array> open_fortran_array(const Object& dataset);

}  // namespace ensc::h5
