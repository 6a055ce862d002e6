#include "io/array.hpp"
#include "io/opened_files.hpp"
#include "io/sources.hpp"

namespace ensc {
namespace {

/// Pieces are boxes of whole chunks, cut along the point axis and the outermost feature axis.
class DenseSource final : public PointSource {
 public:
  DenseSource(const StoredMatrix& matrix, Axis axis)
      : matrix_(matrix),
        axis_(axis),
        reading_(reading_of(matrix, axis)),
        point_axis_(axis == Axis::rows ? 0 : matrix.shape.size() - 1),
        feature_axis_(axis == Axis::rows ? 1 : 0),
        array_(open_array(matrix.object)) {
    if (points() == 0 || features() == 0) return;
    layer_ = std::max<Index>(features() / extent(feature_axis_), 1);
    const auto whole_chunks = [&](std::size_t along, Index wanted) {
      const auto chunk = static_cast<Index>(array_->chunk()[along]);
      return std::min(std::max<Index>(wanted / chunk, 1) * chunk, extent(along));
    };
    // Columns are strided in the file, so their pieces must be long.
    const Index least_points = whole_chunks(point_axis_, axis == Axis::rows ? 1 : 1024);
    feature_step_ = whole_chunks(feature_axis_, kPieceEntries / least_points / layer_);
    point_step_ = whole_chunks(point_axis_, kPieceEntries / feature_step_ / layer_);
  }

  [[nodiscard]] std::string name() const override { return matrix_.object.name(); }
  [[nodiscard]] Index points() const override { return reading_.points; }
  [[nodiscard]] Index features() const override { return reading_.features; }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), point_step_) * pieces_across(); }

  [[nodiscard]] Piece read(Index number) const override {
    Piece piece;
    piece.points = block_range(number / pieces_across(), point_step_, points());
    const Range layers = block_range(number % pieces_across(), feature_step_, extent(feature_axis_));
    piece.features = {layers.begin * layer_, layers.end * layer_};
    h5::Shape corner(matrix_.shape.size());
    h5::Shape size = matrix_.shape;
    corner[point_axis_] = piece.points.begin;
    size[point_axis_] = piece.points.size();
    corner[feature_axis_] = layers.begin;
    size[feature_axis_] = layers.size();
    const bool by_rows = axis_ == Axis::rows;
    Matrix stored(by_rows ? piece.points.size() : piece.features.size(),
                  by_rows ? piece.features.size() : piece.points.size());
    array_->read({corner, size}, {stored.data(), stored.data() + stored.size()});
    piece.dense = by_rows ? std::move(stored) : Matrix(stored.transpose());
    return piece;
  }

 private:
  [[nodiscard]] Index extent(std::size_t axis) const { return static_cast<Index>(matrix_.shape[axis]); }
  [[nodiscard]] Index pieces_across() const { return divide_up(extent(feature_axis_), feature_step_); }

  StoredMatrix matrix_;
  Axis axis_;
  Reading reading_;
  std::size_t point_axis_;
  std::size_t feature_axis_;
  std::unique_ptr<Array> array_;
  Index layer_ = 1;  // features per step of the feature axis
  Index point_step_ = 1;
  Index feature_step_ = 1;
};

}  // namespace

Reading reading_of(const StoredMatrix& matrix, Axis axis) {
  const std::size_t point_axis = axis == Axis::rows ? 0 : matrix.shape.size() - 1;
  double features = 1;
  for (std::size_t i = 0; i < matrix.shape.size(); ++i)
    features *= i == point_axis ? 1 : static_cast<double>(matrix.shape[i]);
  return {static_cast<Index>(std::min<hsize_t>(matrix.shape[point_axis], 1ULL << 53U)),
          static_cast<Index>(std::min(features, 0x1p53))};
}

std::unique_ptr<PointSource> dense_source(const StoredMatrix& matrix, Axis axis) {
  return std::make_unique<DenseSource>(matrix, axis);
}

std::unique_ptr<PointSource> stored_source(const StoredMatrix& matrix, Axis axis) {
  auto source = (matrix.form == StoredMatrix::Form::dense ? dense_source : sparse_source)(matrix, axis);
  source->require_unchanged = require_opened_files_unchanged;
  return source;
}

}  // namespace ensc
