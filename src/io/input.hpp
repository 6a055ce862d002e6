#pragma once

#include <memory>
#include <optional>

#include "core/point_source.hpp"
#include "core/truth.hpp"

namespace ensc {

struct InputRequest {
  std::string file;
  std::string dataset;  ///< empty: /X, /matrix or the only matrix
  std::string points;   ///< "rows", "columns", or empty to work it out
  std::string truth;    ///< empty: none
  Index features = 0;   ///< if known, as from a model
  bool one_vector_is_a_point = false;
  std::string other_than{};  ///< the targets of a regression, which say nothing about its atoms
};

struct Input {
  std::unique_ptr<PointSource> source;
  std::optional<Truth> truth;
  std::vector<std::vector<std::string>> feature_namings;  ///< the first is the source's own
  std::string dataset;                                    ///< as used
  std::string points;                                     ///< as used
  std::string description;                                ///< how the file is read, and why
};

/// Chooses the matrix and the axis of its points, or refuses if either is in doubt. Reads none of its values.
Input open_input(const InputRequest& request);

/// A line for each matrix, then for each vector that could hold labels.
struct Listing {
  std::vector<std::string> matrices;
  std::vector<std::string> vectors;
};
Listing list_input(const std::string& file);

}  // namespace ensc
