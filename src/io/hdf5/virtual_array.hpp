#pragma once

#include "io/hdf5/array.hpp"

namespace ensc {

/// A virtual dataset, whose sources are read as arrays of their own, a few files at a time.
///
/// HDF5 would read zeros from a source that it cannot open, as when another program has locked it or too many files
/// are open, and from past a source's end. It also ignores the sources' attributes.
std::unique_ptr<Array> open_virtual_array(const h5::Object& dataset, hid_t creation, ArrayOptions options);

}  // namespace ensc
