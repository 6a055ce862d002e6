#pragma once

#include "ensc/evaluation.hpp"
#include "io/formats/format.hpp"

// Vectors of labels or names, in the encodings that the formats share.
namespace ensc {

/// The length of a dataset with at most one long axis, or of a categorical or nullable column.
std::optional<Index> vector_length(const h5::Object& object);

/// A vector of strings or numbers.
Names read_as_text(const h5::Object& vector);

/// pandas numbers whatever has no name.
bool are_mere_numbers(const Names& names);

/// The first `most` vectors at these paths that hold names. One that has not `count` of them adds a warning
/// instead.
std::vector<Names> read_names(const h5::Object& root, const std::vector<std::string>& paths, Index count,
                              std::vector<std::string>& warnings, std::size_t most = SIZE_MAX);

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
