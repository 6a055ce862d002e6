#pragma once

#include <memory>
#include <optional>

#include "core/point_source.hpp"
#include "core/truth.hpp"
#include "io/names.hpp"

namespace ensc {

struct InputRequest {
  std::string file;
  std::string dataset;  ///< empty: /X, /matrix or the only matrix
  std::string points;   ///< "rows", "columns", or empty to work it out
  std::string truth;    ///< empty: none
  Index features = 0;   ///< if known, as from a model
  bool one_vector_is_a_point = false;
  std::string other_than{};    ///< the targets of a regression, which say nothing about its atoms
  std::string cube{};          ///< "bands-last", "bands-first", or empty
  std::string usual_cube{};    ///< as a model read its own input; it applies to a 3-D dataset
  std::string usual_points{};  ///< as the first of several files was read; it applies where no convention does
  std::vector<std::string> more_files{};  ///< whose points follow
  std::string ignored_label{};
  std::string feature_type{};                          ///< the one to keep, "all", or empty for the usual one
  std::string usual_feature_type = "Gene Expression";  ///< it applies where a file has several
  bool imagery = true;                                 ///< see ArrayOptions
};

struct Input {
  std::unique_ptr<PointSource> source;
  std::optional<Truth> truth;
  std::vector<std::vector<std::string>> feature_namings;  ///< the first is the source's own
  std::string dataset;                                    ///< as used
  std::string points;                                     ///< as used
  std::string description;                                ///< how the file is read, and why
  std::string cube{};                                     ///< as used
  /// Reads them, if there are any, and adds to the warnings.
  std::function<std::vector<std::string>(std::vector<std::string>&)> point_names = [](std::vector<std::string>&) {
    return std::vector<std::string>();
  };
  std::string feature_type{};  ///< as used, if the file has types
  bool imagery = true;         ///< as used
  std::vector<std::string> warnings{};
  NamePaths name_paths{};
  std::vector<Index> file_ends{};  ///< with several files, where the points of each end
};

/// Chooses the matrix and the axis of its points, or refuses if either is in doubt. Reads none of its values.
Input open_input(const InputRequest& request);
/// The same for `file` alone. Labels from another file are left out if `more_files` follow.
Input open_one_input(const InputRequest& request);

/// A line for each matrix, then for each vector that could hold labels.
struct Listing {
  std::vector<std::string> matrices;
  std::vector<std::string> vectors;
};
Listing list_input(const std::string& file);

}  // namespace ensc
