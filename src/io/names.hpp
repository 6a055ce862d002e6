#pragma once

#include "io/h5.hpp"

namespace ensc {

using Names = std::vector<std::string>;

/// The ways in which an AnnData, 10x or loom file names the `count` features of a matrix, such as gene symbols and
/// then identifiers. Empty if it does not.
std::vector<Names> read_feature_names(const h5::Object& root, const h5::Object& matrix, Index count);

}  // namespace ensc
