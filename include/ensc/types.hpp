#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Eigen allocates by the widest vectors that the compiler may use, unless told otherwise. Matrices pass between the
// library and a program built with other flags, so both must agree. The CMake target sets this.
static_assert(EIGEN_MAX_ALIGN_BYTES == 64, "compile with -DEIGEN_MAX_ALIGN_BYTES=64");

namespace ensc {

using Index = std::int64_t;  ///< counts and offsets
using Id = std::int32_t;     ///< the number of a point, atom or cluster

template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<double>;
using Vector = Eigen::VectorXd;

using Bytes = std::vector<std::byte>;

/// The indices begin <= i < end.
struct Range {
  Index begin = 0;
  Index end = 0;
  [[nodiscard]] Index size() const { return end - begin; }
  [[nodiscard]] bool contains(Index index) const { return begin <= index && index < end; }
};

/// Consecutive rows of a sparse matrix, in CSR form with sorted indices.
struct SparseRows {
  std::vector<Index> offsets{0};
  std::vector<Id> indices;
  std::vector<double> values;

  [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const Id> indices_of(Index row) const {
    return {indices.data() + offsets[row], indices.data() + offsets[row + 1]};
  }
  [[nodiscard]] std::span<const double> values_of(Index row) const {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }
  /// Adds an entry to the row being built.
  void add(Id index, double value) {
    indices.push_back(index);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(std::ssize(indices)); }
};

}  // namespace ensc
