#pragma once

#include <memory>
#include <optional>

#include "ensc/evaluation.hpp"
#include "ensc/source.hpp"
#include "io/formats/format.hpp"
#include "parallel/communicator.hpp"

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
  OpenedFiles opened{};                                ///< gets every file that is read
};

struct Input {
  std::unique_ptr<PointSource> source;
  std::optional<Truth> truth;
  std::string description;  ///< how the file is read, and why
  std::vector<std::string> warnings;
  InputRequest used;  ///< the request, with its dataset, axes and feature type as they were settled
  /// Reads the points' names, if there are any, and adds to the warnings.
  std::function<Names(std::vector<std::string>&)> read_point_names = [](std::vector<std::string>&) {
    return Names();
  };
  std::vector<Index> file_ends;  ///< with several files, where the points of each end
};

/// Chooses the matrix and the axis of its points, or refuses if either is in doubt. Reads none of its values.
Input open_input(const InputRequest& request);
/// Collective. The same on all ranks. It gives notes on how the input is read, and rank 0 reads the points' names.
/// Nodes share the reading, so it refuses copies of the files that differ between them.
Input open_input(const Communicator& comm, const InputRequest& request);
/// The same for `file` alone. Labels from another file are left out if `more_files` follow.
Input open_one_input(const InputRequest& request);

/// A line for each matrix, then for each vector that could hold labels.
struct Listing {
  std::vector<std::string> matrices;
  std::vector<std::string> vectors;
};
Listing list_input(const std::string& file);

}  // namespace ensc
