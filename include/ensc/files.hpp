#pragma once

#include "ensc/ensc.hpp"

/// The files of the `ensc` command, for programs that link ensc::files. Every function is collective.
namespace ensc {

/// Empty members are worked out as the command does.
struct FileOptions {
  std::string dataset;
  std::string points{};        ///< "rows" or "columns"
  std::string cube{};          ///< "bands-last" or "bands-first"
  std::string feature_type{};  ///< the kind of feature to keep, or "all"
  std::string like{};  ///< a result, whose model these points are for: their values are read as its own were
};

/// The points of one or more files, with their names. No values are read yet.
std::unique_ptr<PointSource> open_points(MPI_Comm comm, const std::vector<std::string>& files,
                                         const FileOptions& options = {});

/// A journal in a folder, for RunOptions::journal.
std::unique_ptr<Journal> open_checkpoint(MPI_Comm comm, const std::string& folder);

/// The file appears whole or not at all, and replaces another only if asked to. It holds a sample of the points, so
/// only its owner may read it.
void write_result(MPI_Comm comm, const Clustering& result, const std::string& file, bool replace = false);
void write_result(MPI_Comm comm, const Coefficients& result, const std::string& file, bool replace = false);
void write_result(MPI_Comm comm, const Prediction& result, const std::string& file, bool replace = false);

/// From a result of `cluster`, of any format.
FittedModel read_model(MPI_Comm comm, const std::string& file);

/// From a result of `cluster` or `solve`, of any format.
Coefficients read_coefficients(MPI_Comm comm, const std::string& file);

}  // namespace ensc
