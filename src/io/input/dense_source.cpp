#include "base/range.hpp"
#include "io/hdf5/array.hpp"
#include "io/hdf5/opened_files.hpp"
#include "io/input/sources.hpp"

namespace ensc {
namespace {

Range point_axes(const StoredMatrix& matrix, Axis axis) {
  const Index count = matrix.is_cube ? 2 : 1;
  return axis == Axis::rows ? Range{0, count} : Range{std::ssize(matrix.shape) - count, std::ssize(matrix.shape)};
}

/// Pieces are boxes of whole chunks, cut along the point axis and the outermost feature axis.
class DenseSource final : public PointSource {
 public:
  DenseSource(const StoredMatrix& matrix, Axis axis, std::shared_ptr<Array> values)
      : matrix_(matrix),
        axis_(axis),
        reading_(reading_of(matrix, axis)),
        point_axis_(point_axes(matrix, axis).begin),
        feature_axis_(axis == Axis::rows ? point_axes(matrix, axis).end : 0),
        array_(std::move(values)) {
    grid_columns = matrix.is_cube ? extent(point_axis_ + 1) : 0;
    run_ = std::max<Index>(grid_columns, 1);
    for (std::size_t along = 0; along < matrix.shape.size(); ++along) {
      if (!point_axes(matrix, axis).contains(static_cast<Index>(along))) feature_shape.push_back(extent(along));
    }
    if (points() == 0 || features() == 0) return;
    layer_ = std::max<Index>(features() / extent(feature_axis_), 1);
    const auto whole_chunks = [&](std::size_t along, Index wanted) {
      const auto chunk = static_cast<Index>(array_->chunk()[along]);
      return std::min(std::max<Index>(wanted / chunk, 1) * chunk, extent(along));
    };
    // Columns are strided in the file, so their pieces must be long.
    const Index least_points = whole_chunks(point_axis_, axis == Axis::rows ? 1 : 1024 / run_) * run_;
    feature_step_ = whole_chunks(feature_axis_, kPieceEntries / least_points / layer_);
    point_step_ = whole_chunks(point_axis_, kPieceEntries / feature_step_ / layer_ / run_) * run_;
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
    corner[point_axis_] = piece.points.begin / run_;
    size[point_axis_] = piece.points.size() / run_;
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
  std::shared_ptr<Array> array_;
  Index layer_ = 1;  // features per step of the feature axis
  Index run_ = 1;    // points per step of the point axis
  Index point_step_ = 1;
  Index feature_step_ = 1;
};

}  // namespace

Reading reading_of(const StoredMatrix& matrix, Axis axis) {
  h5::Shape points;
  h5::Shape features;
  for (Index i = 0; i < std::ssize(matrix.shape); ++i)
    (point_axes(matrix, axis).contains(i) ? points : features).push_back(matrix.shape[i]);
  return {h5::count_of(points), h5::count_of(features)};
}

std::unique_ptr<PointSource> stored_source(const StoredMatrix& matrix, Axis axis, ArrayOptions options) {
  auto source = matrix.form != StoredMatrix::Form::dense
                    ? sparse_source(matrix, axis)
                    : std::make_unique<DenseSource>(
                          matrix, axis, matrix.table ? matrix.table : open_array(matrix.object, options));
  source->require_unchanged = [opened = matrix.object.opened()] { opened.require_unchanged(); };
  return source;
}

}  // namespace ensc
