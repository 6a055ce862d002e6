#pragma once

#include "io/hdf5/h5.hpp"

namespace ensc {

/// The cells of a NumPy array of strings, as PyTables pickles it for pandas, in row-major order. None and NaN
/// become empty. Nothing if it holds other objects. It only scans the pickle, and runs nothing.
std::optional<std::vector<std::string>> read_pickled_strings(const h5::Object& dataset);

}  // namespace ensc
