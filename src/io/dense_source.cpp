#include "io/filters.hpp"
#include "io/sources.hpp"
#include "kernels/atoms.hpp"

namespace ensc {
namespace {

/// Pieces are boxes of whole chunks, cut along the point axis and the outermost feature axis.
class DenseSource final : public StoredSource {
 public:
  DenseSource(const StoredMatrix& matrix, Axis axis)
      : StoredSource(matrix, axis),
        point_axis_(axis == Axis::rows ? 0 : matrix.shape.size() - 1),
        feature_axis_(axis == Axis::rows ? 1 : 0),
        chunk_(matrix.shape.size(), 1) {
    const h5::Object& dataset = matrix.object;
    dataset.require_readable();
    const h5::Handle creation(H5Dget_create_plist(dataset.id()));
    if (H5Pget_layout(creation.id()) == H5D_CHUNKED)
      H5Pget_chunk(creation.id(), static_cast<int>(chunk_.size()), chunk_.data());
    for (int type = 0; type < kStoredTypes; ++type) {
      const hid_t native = with_type(static_cast<Stored>(type), []<class T>(T) { return h5::native_type<T>(); });
      if (H5Tequal(dataset.type().id(), native) > 0) type_ = static_cast<Stored>(type);
    }
    filters_ = h5::filters_of(creation.id());
    decodes_ = type_ && matrix.shape.size() == 2 && h5::can_decode(filters_);
    if (points() == 0 || features() == 0) return;
    layer_ = std::max<Index>(features() / extent(feature_axis_), 1);
    const auto whole_chunks = [&](std::size_t along, Index wanted) {
      const auto chunk = static_cast<Index>(chunk_[along]);
      return std::min(std::max<Index>(wanted / chunk, 1) * chunk, extent(along));
    };
    // Columns are strided in the file, so their pieces must be long.
    const Index least_points = whole_chunks(point_axis_, axis == Axis::rows ? 1 : 1024);
    feature_step_ = whole_chunks(feature_axis_, kPieceEntries / least_points / layer_);
    point_step_ = whole_chunks(point_axis_, kPieceEntries / feature_step_ / layer_);
  }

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
    with_type(type_.value_or(Stored::float64), [&]<class T>(T) {
      if (decodes_ && decode<T>(corner, stored)) return;
      MatrixOf<T> values(stored.rows(), stored.cols());
      {
        const auto lock = h5::lock();
        matrix_.object.read_box(corner, size, h5::native_type<T>(), values.data());
      }
      stored = values.template cast<double>();
    });
    piece.dense = by_rows ? std::move(stored) : Matrix(stored.transpose());
    return piece;
  }

 private:
  [[nodiscard]] Index extent(std::size_t axis) const { return static_cast<Index>(matrix_.shape[axis]); }
  [[nodiscard]] Index pieces_across() const { return divide_up(extent(feature_axis_), feature_step_); }

  /// Decompresses outside HDF5's lock. Returns false for chunks that HDF5 must handle: absent or unfiltered ones.
  template <class T>
  bool decode(const h5::Shape& corner, Matrix& out) const {
    const auto height = static_cast<Index>(chunk_[0]);
    const auto width = static_cast<Index>(chunk_[1]);
    Bytes stored;
    Bytes chunk(height * width * sizeof(T));
    for (Index i = 0; i < out.rows(); i += height) {
      for (Index j = 0; j < out.cols(); j += width) {
        if (!read_raw_chunk({corner[0] + i, corner[1] + j}, stored)) return false;
        if (!h5::decode_chunk(filters_, stored, sizeof(T), chunk))
          matrix_.object.refuse_unreadable("a compressed chunk is corrupt");
        const Index rows = std::min(height, out.rows() - i);
        const Index columns = std::min(width, out.cols() - j);
        const Eigen::Map<const MatrixOf<T>> values(reinterpret_cast<const T*>(chunk.data()), height, width);
        out.block(i, j, rows, columns) = values.topLeftCorner(rows, columns).template cast<double>();
      }
    }
    return true;
  }

  bool read_raw_chunk(const h5::Shape& corner, Bytes& stored) const {
    const auto lock = h5::lock();
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(matrix_.object.id(), corner.data(), &bytes) < 0 || bytes == 0) return false;
    stored.resize(bytes);
    std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    std::size_t room = bytes;
    const herr_t status =
        H5Dread_chunk2(matrix_.object.id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data(), &room);
#else
    const herr_t status =
        H5Dread_chunk(matrix_.object.id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data());
#endif
    return status >= 0 && skipped_filters == 0;
  }

  std::size_t point_axis_;
  std::size_t feature_axis_;
  h5::Shape chunk_;
  std::optional<Stored> type_;  // if the file's type is one of them
  std::vector<h5::Filter> filters_;
  bool decodes_ = false;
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

}  // namespace ensc
