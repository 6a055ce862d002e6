#pragma once

#include "core/truth.hpp"
#include "io/h5.hpp"

namespace ensc {

/// Reads integers, whole floats, strings, or an AnnData categorical or nullable column, as a row or a column.
/// NaN, a fill value, the empty string, a masked value and a categorical's -1 are missing.
Truth read_truth(const h5::Object& object);

}  // namespace ensc
