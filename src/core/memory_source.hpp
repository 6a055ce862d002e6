#pragma once

#include "core/point_source.hpp"

namespace ensc {

/// Points in memory, one per row, with any strides.
template <class T = double>
class MatrixSource final : public PointSource {
 public:
  using View = Eigen::Map<const MatrixOf<T>, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

  MatrixSource(const View& points, std::string name) : points_(points), name_(std::move(name)) {}
  MatrixSource(const MatrixOf<T>& points, std::string name)
      : MatrixSource(View(points.data(), points.rows(), points.cols(), {points.cols(), 1}), std::move(name)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return points_.rows(); }
  [[nodiscard]] Index features() const override { return points_.cols(); }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), height()); }
  [[nodiscard]] Piece read(Index piece) const override {
    const Range rows = block_range(piece, height(), points());
    return {rows,
            {0, features()},
            Piece::Form::dense,
            points_.middleRows(rows.begin, rows.size()).template cast<double>(),
            {}};
  }

 private:
  [[nodiscard]] Index height() const { return divide_up(kPieceEntries, features() + 1); }

  View points_;
  std::string name_;
};

/// Sparse points in memory.
class SparseRowsSource final : public PointSource {
 public:
  SparseRowsSource(const SparseRows& rows, Index features, std::string name)
      : rows_(rows), features_(features), name_(std::move(name)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return rows_.rows(); }
  [[nodiscard]] Index features() const override { return features_; }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), kHeight); }
  [[nodiscard]] Piece read(Index number) const override {
    Piece piece{block_range(number, kHeight, points()), {0, features_}, Piece::Form::sparse_by_point, {}, {}};
    for (Index i = piece.points.begin; i < piece.points.end; ++i) {
      for (Index entry = rows_.offsets[i]; entry < rows_.offsets[i + 1]; ++entry)
        piece.sparse.add(rows_.indices[entry], rows_.values[entry]);
      piece.sparse.end_row();
    }
    return piece;
  }

 private:
  static constexpr Index kHeight = 1024;

  const SparseRows& rows_;
  Index features_;
  std::string name_;
};

}  // namespace ensc
