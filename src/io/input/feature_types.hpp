#pragma once

#include "io/input/input.hpp"

namespace ensc {

/// Where a file has several kinds of feature, as 10x files with antibodies or peaks do, keeps one kind: the one
/// asked for, or else the genes. `types` has each feature's, or is empty.
void keep_one_feature_type(const Names& types, std::vector<Names>& namings, Input& input);

}  // namespace ensc
