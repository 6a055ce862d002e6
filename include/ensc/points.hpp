#pragma once

#include <Eigen/SparseCore>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ensc/types.hpp"

namespace ensc {

/// A sparse matrix that is read a part at a time. Its lines are its rows if it is `by_point`, and otherwise its
/// columns. Indices may come in any order, and repeated entries are added.
struct SparseLines {
  bool by_point = true;
  std::vector<Index> offsets;  ///< line i has the entries from offsets[i] to offsets[i + 1]
  std::function<std::vector<Index>(Index first, Index count)> indices;
  std::function<std::vector<double>(Index first, Index count)> values;
};

/// A dense or sparse Eigen matrix with one point per row; pass `matrix.transpose()` if they are columns. A missing
/// value is NaN.
///
/// A matrix or map of any real type is read in place, so it must outlive the view. Expressions and temporary
/// matrices are copied.
class PointsView {
 public:
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

  // NOLINTBEGIN(google-explicit-constructor)
  template <class Derived>
  PointsView(const Eigen::DenseBase<Derived>& points) : rows_(points.rows()), columns_(points.cols()) {
    if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0 && requires { points.derived().data(); }) {
      read_in_place(points.derived());
    } else {
      read_in_place(keep(MatrixOf<typename Derived::Scalar>(points.derived())));
    }
  }
  template <class Scalar, int Rows, int Columns, int Order>
  PointsView(Eigen::Matrix<Scalar, Rows, Columns, Order>&& points) : rows_(points.rows()), columns_(points.cols()) {
    read_in_place(keep(std::move(points)));
  }
  template <class Derived>
  PointsView(const Eigen::SparseMatrixBase<Derived>& points) : rows_(points.rows()), columns_(points.cols()) {
    if constexpr (requires { points.derived().outerIndexPtr(); }) {
      if (points.derived().isCompressed() && points.derived().outerIndexPtr() != nullptr) {
        read_compressed(points.derived());
        return;
      }
    }
    Eigen::SparseMatrix<double, Eigen::RowMajor, Index> copy = points.derived().template cast<double>();
    copy.makeCompressed();
    read_compressed(keep(std::move(copy)));
  }
  // NOLINTEND(google-explicit-constructor)
  PointsView(SparseLines lines, Index rows, Index columns)
      : rows_(rows), columns_(columns), sparse_(std::move(lines)) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  /// The same points as the pixels of an image with so many columns, in row-major order, which allows smoothing.
  [[nodiscard]] PointsView as_pixels(Index columns) const {
    PointsView pixels = *this;
    pixels.grid_columns_ = columns;
    return pixels;
  }
  [[nodiscard]] Index grid_columns() const { return grid_columns_; }
  /// The same points with names. Features are then matched by name in predict() and regress().
  [[nodiscard]] PointsView named(std::vector<std::string> features, std::vector<std::string> points = {}) const {
    PointsView with_names = *this;
    with_names.feature_names_ = std::move(features);
    with_names.point_names_ = std::move(points);
    return with_names;
  }
  [[nodiscard]] const std::vector<std::string>& feature_names() const { return feature_names_; }
  [[nodiscard]] const std::vector<std::string>& point_names() const { return point_names_; }

  /// Nothing for a dense matrix.
  [[nodiscard]] const std::optional<SparseLines>& sparse() const { return sparse_; }
  /// Some rows of a dense matrix.
  [[nodiscard]] Matrix dense_rows(Index first, Index count) const { return dense_rows_(first, count); }

 private:
  template <class Owned>
  const Owned& keep(Owned&& owned) {
    const auto kept = std::make_shared<Owned>(std::forward<Owned>(owned));
    copy_ = kept;
    return *kept;
  }

  template <class Dense>
  void read_in_place(const Dense& points) {
    const Eigen::Map<const MatrixOf<typename Dense::Scalar>, 0, Strides> all(
        points.data(), rows_, columns_, Strides(points.rowStride(), points.colStride()));
    dense_rows_ = [all](Index first, Index count) -> Matrix {
      return all.middleRows(first, count).template cast<double>();
    };
  }

  template <class Sparse>
  void read_compressed(const Sparse& points) {
    const auto* offsets = points.outerIndexPtr();
    const auto* indices = points.innerIndexPtr() + offsets[0];
    const auto* values = points.valuePtr() + offsets[0];
    sparse_ = {
        Sparse::IsRowMajor != 0, std::vector<Index>(offsets, offsets + points.outerSize() + 1),
        [indices](Index first, Index count) {
          return std::vector<Index>(indices + first, indices + first + count);
        },
        [values](Index first, Index count) { return std::vector<double>(values + first, values + first + count); }};
    for (Index& offset : sparse_->offsets) offset -= offsets[0];
  }

  Index rows_;
  Index columns_;
  Index grid_columns_ = 0;
  std::vector<std::string> feature_names_;
  std::vector<std::string> point_names_;
  std::shared_ptr<void> copy_;
  std::function<Matrix(Index, Index)> dense_rows_;
  std::optional<SparseLines> sparse_;
};

}  // namespace ensc
