#pragma once

#include "io/h5.hpp"

namespace ensc {

using Names = std::vector<std::string>;

/// The ways in which an AnnData, 10x, loom or converted file names the `count` features of a matrix, such as gene
/// symbols and then identifiers. Empty if it does not.
std::vector<Names> read_feature_names(const h5::Object& root, const h5::Object& matrix, Index count);

/// The names of the `count` points of such a matrix, or of a pandas frame. Empty if it has none.
Names read_point_names(const h5::Object& root, const h5::Object& matrix, Index count);

/// A vector of strings or numbers.
Names read_as_text(const h5::Object& vector);

/// pandas numbers whatever has no name.
bool are_mere_numbers(const Names& names);

}  // namespace ensc
