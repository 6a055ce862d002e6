#include "io/hdf5/array.hpp"

#include "io/hdf5/conventions.hpp"
#include "io/hdf5/filters.hpp"
#include "io/hdf5/npy.hpp"
#include "io/hdf5/virtual_array.hpp"
#include "kernels/atoms.hpp"

namespace ensc {
namespace {

/// Calls visit(corner) for each chunk that a box touches.
template <class Visit>
void for_each_chunk(const h5::Box& box, const h5::Shape& chunk, Visit visit) {
  const auto first = [&](std::size_t axis) { return box.corner[axis] / chunk[axis] * chunk[axis]; };
  h5::Shape corner(chunk.size());
  for (std::size_t axis = 0; axis < chunk.size(); ++axis) corner[axis] = first(axis);
  for (std::size_t axis = 1; axis > 0;) {
    visit(corner);
    for (axis = chunk.size(); axis > 0; --axis) {
      if ((corner[axis - 1] += chunk[axis - 1]) < box.corner[axis - 1] + box.size[axis - 1]) break;
      corner[axis - 1] = first(axis - 1);
    }
  }
}

/// Calls visit(place in the box, place in the chunk, count) for each run along the last axis that both share.
template <class Visit>
void for_each_shared_run(const h5::Box& box, const h5::Box& chunk, Visit visit, std::size_t axis = 0,
                         hsize_t in_box = 0, hsize_t in_chunk = 0) {
  const hsize_t begin = std::max(box.corner[axis], chunk.corner[axis]);
  const hsize_t end = std::min(box.corner[axis] + box.size[axis], chunk.corner[axis] + chunk.size[axis]);
  in_box = in_box * box.size[axis] + begin - box.corner[axis];
  in_chunk = in_chunk * chunk.size[axis] + begin - chunk.corner[axis];
  if (axis + 1 == box.size.size()) return visit(in_box, in_chunk, end - begin);
  for (hsize_t i = 0; i < end - begin; ++i)
    for_each_shared_run(box, chunk, visit, axis + 1, in_box + i, in_chunk + i);
}

class StoredArray final : public Array {
 public:
  StoredArray(const h5::Object& dataset, hid_t creation, ArrayOptions options)
      : dataset_(dataset),
        conventions_(dataset, options.imagery),
        unpack_(options.unpack),
        chunk_(dataset.shape().size(), 1) {
    for (int type = 0; type < kStoredTypes; ++type) {
      const hid_t native = with_type(static_cast<Stored>(type), []<class T>(T) { return h5::native_type<T>(); });
      if (H5Tequal(dataset.type().id(), native) > 0) type_ = static_cast<Stored>(type);
    }
    if (H5Pget_layout(creation) != H5D_CHUNKED) {
      is_blank_ = H5Pget_external_count(creation) == 0 && H5Dget_storage_size(dataset.id()) == 0;
      return;
    }
    H5Pget_chunk(creation, static_cast<int>(chunk_.size()), chunk_.data());
    h5::Shape chunks = dataset.shape();
    for (std::size_t axis = 0; axis < chunks.size(); ++axis)
      chunks[axis] = (chunks[axis] + chunk_[axis] - 1) / chunk_[axis];
    hsize_t written = 0;
    H5Dget_num_chunks(dataset.id(), h5::Handle(H5Dget_space(dataset.id())).id(), &written);
    is_blank_ = written == 0;
    has_gaps_ = static_cast<Index>(written) < h5::count_of(chunks);
    unsigned flags = 0;
    H5Pget_chunk_opts(creation, &flags);
    filters_ = h5::filters_of(creation);
    decodes_ = type_ && h5::can_decode(filters_) && (flags & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
  }

  [[nodiscard]] h5::Shape chunk() const override { return chunk_; }

  void read(const h5::Box& box, std::span<double> out) const override {
    if (out.empty()) return;
    if (is_blank_ || has_gaps_) std::fill(out.begin(), out.end(), NAN);
    if (is_blank_) return;
    if (!has_gaps_) return read_written(box, out);
    // HDF5 must never read an absent chunk: it would cache it, and from then on report it as stored.
    for_each_chunk(box, chunk_, [&](const h5::Shape& corner) {
      if (stored_bytes(corner) == 0) return;
      const h5::Box part = h5::intersection(box, {corner, chunk_});
      std::vector<double> values(h5::count_of(part.size));
      read_written(part, values);
      for_each_shared_run(
          box, part, [&](hsize_t to, hsize_t from, hsize_t count) { std::copy_n(&values[from], count, &out[to]); });
    });
  }

 private:
  void read_written(const h5::Box& box, std::span<double> out) const {
    with_type(type_.value_or(Stored::float64), [&]<class T>(T) {
      if (decodes_ && decode<T>(box, out)) return;
      Eigen::Vector<T, Eigen::Dynamic> values(out.size());
      (h5::lock(), dataset_.read_box(box, h5::native_type<T>(), values.data()));
      std::copy_n(values.data(), out.size(), out.data());
    });
    conventions_.apply(out, unpack_);
  }

  [[nodiscard]] hsize_t stored_bytes(const h5::Shape& corner) const {
    const auto lock = h5::lock();
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(dataset_.id(), corner.data(), &bytes) < 0 ? 0 : bytes;
  }

  /// Decompresses outside HDF5's lock. Returns false if HDF5 must handle a chunk that skipped a filter.
  template <class T>
  [[nodiscard]] bool decode(const h5::Box& box, std::span<double> out) const {
    Bytes stored;
    Bytes chunk(h5::count_of(chunk_) * sizeof(T));
    bool decoded = true;
    for_each_chunk(box, chunk_, [&](const h5::Shape& corner) {
      if (decoded = decoded && read_raw_chunk(corner, stored); !decoded) return;
      if (!h5::decode_chunk(filters_, stored, sizeof(T), chunk))
        dataset_.refuse_unreadable("a compressed chunk is corrupt");
      const auto* values = reinterpret_cast<const T*>(chunk.data());
      for_each_shared_run(box, {corner, chunk_}, [&](hsize_t to, hsize_t from, hsize_t count) {
        std::copy_n(values + from, count, &out[to]);
      });
    });
    return decoded;
  }

  bool read_raw_chunk(const h5::Shape& corner, Bytes& stored) const {
    const auto lock = h5::lock();
    stored.resize(stored_bytes(corner));
    if (stored.empty()) return false;
    std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    std::size_t room = stored.size();
    const herr_t status =
        H5Dread_chunk2(dataset_.id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data(), &room);
#else
    const herr_t status = H5Dread_chunk(dataset_.id(), H5P_DEFAULT, corner.data(), &skipped_filters, stored.data());
#endif
    return status >= 0 && skipped_filters == 0;
  }

  h5::Object dataset_;
  Conventions conventions_;
  bool unpack_;
  h5::Shape chunk_;
  std::optional<Stored> type_;  // if the file's type is one of them
  std::vector<h5::Filter> filters_;
  bool decodes_ = false;
  bool is_blank_ = false;  // nothing was written
  bool has_gaps_ = false;  // some chunks were not
};

}  // namespace

std::unique_ptr<Array> open_array(const h5::Object& dataset, ArrayOptions options) {
  const auto lock = h5::lock();
  dataset.require_readable();
  dataset.require_numeric();
  if (auto array = h5::open_npy_array(dataset)) return array;
  const h5::Handle creation(H5Dget_create_plist(dataset.id()));
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) return open_virtual_array(dataset, creation.id(), options);
  return std::make_unique<StoredArray>(dataset, creation.id(), options);
}

std::vector<double> read_array(const h5::Object& dataset, ArrayOptions options) {
  const auto array = open_array(dataset, options);
  std::vector<double> values(dataset.size());
  array->read({h5::Shape(dataset.shape().size()), dataset.shape()}, values);
  return values;
}

}  // namespace ensc
