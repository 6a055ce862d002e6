#pragma once

#include "io/hdf5/h5.hpp"

// What an input file holds.
namespace ensc {

struct Catalog {
  std::vector<h5::Object> matrices;  ///< numeric, with more than one row and column
  std::vector<h5::Object> vectors;
};

/// For a message.
std::string some_paths(const std::vector<h5::Object>& objects);

/// Everything below `root`, following links, each object once.
Catalog list_contents(const h5::Object& root);

}  // namespace ensc
