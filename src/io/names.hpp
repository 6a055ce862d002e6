#pragma once

#include "io/h5.hpp"

namespace ensc {

using Names = std::vector<std::string>;

/// Where a file may keep what it says of a matrix's points and features. Paths that it lacks are passed over.
struct NamePaths {
  std::vector<std::string> points;
  std::vector<std::string> features;  ///< such as gene symbols, and then identifiers
  std::string feature_types;          ///< such as "Gene Expression" and "Antibody Capture"
};

/// The nearest group around a matrix that is an AnnData object, as each modality of MuData is.
std::optional<h5::Object> enclosing_anndata(const h5::Object& root, const h5::Object& matrix);

/// For a matrix of an AnnData, 10x, loom, pandas or converted file.
NamePaths name_paths(const h5::Object& root, const h5::Object& matrix);

/// The first `most` vectors at these paths that hold names. One that has not `count` of them adds a warning
/// instead.
std::vector<Names> read_names(const h5::Object& root, const std::vector<std::string>& paths, Index count,
                              std::vector<std::string>& warnings, std::size_t most = SIZE_MAX);

/// A vector of strings or numbers.
Names read_as_text(const h5::Object& vector);

/// pandas numbers whatever has no name.
bool are_mere_numbers(const Names& names);

}  // namespace ensc
