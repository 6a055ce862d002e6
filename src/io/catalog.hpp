#pragma once

#include "io/h5.hpp"

// What an input file holds.
namespace ensc {

/// A dense or sparse matrix. Rows and columns are those that h5ls prints, or would print if it were dense.
struct StoredMatrix {
  enum class Form { dense, csr, csc };
  h5::Object object;
  Form form = Form::dense;
  h5::Shape shape;
  bool is_cube = false;  ///< its first two axes, or its last two, hold the points

  /// Such as "700 x 765 float32, CSR".
  [[nodiscard]] std::string describe() const;
  /// One of a sparse matrix's arrays, under AnnData's name for it. Nothing if an all-zero matrix leaves it out.
  [[nodiscard]] std::optional<h5::Object> part(const std::string& name) const;
};

/// Whether it is a sparse matrix in the layout of 10x: CSC, with a column per cell.
bool is_tenx(const h5::Object& object);

/// Refuses an object that is not a numeric matrix.
StoredMatrix as_matrix(const h5::Object& object);

/// The length of a dataset with at most one long axis, or of an AnnData categorical or nullable column.
std::optional<Index> vector_length(const h5::Object& object);

struct Catalog {
  std::vector<h5::Object> matrices;  ///< numeric, with more than one row and column
  std::vector<h5::Object> vectors;
};

/// For a message.
std::string some_paths(const std::vector<h5::Object>& objects);

/// Everything below `root`, following links, each object once.
Catalog list_contents(const h5::Object& root);

}  // namespace ensc
