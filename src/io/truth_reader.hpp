#pragma once

#include "core/truth.hpp"
#include "io/h5.hpp"

namespace ensc {

/// Reads integers, whole floats, strings, or an AnnData categorical or nullable column, as a row or a column.
/// NaN, a fill value, the empty string, a masked value and a categorical's -1 are missing.
Truth read_truth(const h5::Object& object);

/// NaN is missing. Refuses other numbers that are not whole, naming `where`.
Truth classes_of(const std::vector<double>& labels, const std::string& where);
/// The empty string is missing.
Truth classes_of(const std::vector<std::string>& labels);

/// A label on each line. An empty line, NA and NaN are missing, but empty lines at the end past `expected` are
/// dropped.
Truth read_text_truth(const std::string& file, std::optional<Index> expected);

}  // namespace ensc
