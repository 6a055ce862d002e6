#pragma once

#include <string>

#include "core/range.hpp"
#include "ensc/types.hpp"

namespace ensc {

/// A rectangle of a points x features matrix. Indices inside it count from its corner.
struct Piece {
  enum class Form { dense, sparse_by_point, sparse_by_feature };
  Range points;
  Range features;
  Form form = Form::dense;
  Matrix dense;
  SparseRows sparse;

  /// Calls visit(point, feature, value) for the stored entries, with indices into the whole matrix.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (Index i = 0; i < dense.rows(); ++i) {
      const double* row = dense.row(i).data();
      for (Index j = 0; j < dense.cols(); ++j) visit(points.begin + i, features.begin + j, row[j]);
    }
    for (Index i = 0; i < sparse.rows(); ++i) {
      for (Index entry = sparse.offsets[i]; entry < sparse.offsets[i + 1]; ++entry) {
        const Index j = sparse.indices[entry];
        const bool by_point = form == Form::sparse_by_point;
        visit(points.begin + (by_point ? i : j), features.begin + (by_point ? j : i), sparse.values[entry]);
      }
    }
  }
};

/// A matrix of points that can be read piece by piece, in any order and from any thread. Every rank has its own
/// view of the whole, cut the same way.
class PointSource {
 public:
  static constexpr Index kPieceEntries = 1 << 18;

  virtual ~PointSource() = default;
  /// Names the source in messages.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Index points() const = 0;
  [[nodiscard]] virtual Index features() const = 0;
  [[nodiscard]] virtual Index pieces() const = 0;
  [[nodiscard]] virtual Piece read(Index piece) const = 0;
};

/// Points in memory, one per row, with any strides.
class MatrixSource final : public PointSource {
 public:
  using View = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

  explicit MatrixSource(const View& points, std::string name = "the matrix")
      : points_(points), name_(std::move(name)) {}
  explicit MatrixSource(const Matrix& points, std::string name = "the matrix")
      : MatrixSource(View(points.data(), points.rows(), points.cols(), {points.cols(), 1}), std::move(name)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return points_.rows(); }
  [[nodiscard]] Index features() const override { return points_.cols(); }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), height()); }
  [[nodiscard]] Piece read(Index piece) const override {
    const Range rows = block_range(piece, height(), points());
    return {rows, {0, features()}, Piece::Form::dense, points_.middleRows(rows.begin, rows.size()), {}};
  }

 private:
  [[nodiscard]] Index height() const { return divide_up(kPieceEntries, features() + 1); }

  View points_;
  std::string name_;
};

}  // namespace ensc
