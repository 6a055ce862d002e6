#include "io/hdf5/virtual_array.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "base/fail.hpp"
#include "io/hdf5/conventions.hpp"

namespace ensc {
namespace {

namespace fs = std::filesystem;
using h5::Handle;

/// Where HDF5 looks for the source file of a virtual dataset, in its order.
std::vector<fs::path> places_of(fs::path source, const fs::path& holder) {
  if (source == ".") return {holder};
  std::vector<fs::path> places;
  if (source.is_absolute()) places.push_back(std::exchange(source, source.filename()));
  const char* prefixes = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream list(prefixes == nullptr ? "" : prefixes);
  for (std::string prefix; std::getline(list, prefix, ':');) {
    constexpr std::string_view origin = "${ORIGIN}";
    if (prefix.starts_with(origin)) prefix.replace(0, origin.size(), fs::absolute(holder).parent_path());
    places.push_back(prefix / source);
  }
  places.insert(places.end(),
                {holder.parent_path() / source, source, fs::weakly_canonical(holder).parent_path() / source});
  return places;
}

/// A source's name, with "%b" standing for its number in a series.
std::string numbered(std::string name, hsize_t number) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at)
    name.replace(at, 2, name[at + 1] == 'b' ? std::to_string(number) : "%");
  return name;
}

h5::Box bounds_of(const Handle& selection) {
  h5::Box box{h5::Shape(H5Sget_simple_extent_ndims(selection.id())), {}};
  box.size = box.corner;
  H5Sget_select_bounds(selection.id(), box.corner.data(), box.size.data());
  for (std::size_t axis = 0; axis < box.size.size(); ++axis) box.size[axis] += 1 - box.corner[axis];
  return box;
}

/// A regular selection that may run on without end along one axis.
struct Pattern {
  h5::Shape start, stride, count, block;
  std::optional<std::size_t> open_axis;

  explicit Pattern(const Handle& selection) {
    if (H5Sget_select_type(selection.id()) != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(selection.id()) <= 0)
      return;
    start = stride = count = block = h5::Shape(H5Sget_simple_extent_ndims(selection.id()));
    H5Sget_regular_hyperslab(selection.id(), start.data(), stride.data(), count.data(), block.data());
    for (std::size_t axis = 0; axis < start.size(); ++axis) {
      if (count[axis] == H5S_UNLIMITED || block[axis] == H5S_UNLIMITED) open_axis = axis;
    }
  }

  /// How many places along the open axis it selects within a shape.
  [[nodiscard]] hsize_t places_within(const h5::Shape& shape) const {
    const std::size_t axis = *open_axis;
    const hsize_t length = shape[axis] - std::min(start[axis], shape[axis]);
    if (block[axis] == H5S_UNLIMITED) return length;
    return length / stride[axis] * block[axis] + std::min(length % stride[axis], block[axis]);
  }

  /// The selection of so many places along the open axis, from its block number `first` on.
  [[nodiscard]] Handle select(const h5::Shape& shape, hsize_t first, hsize_t places) const {
    const std::size_t axis = *open_axis;
    Handle space = h5::make_space(shape);
    H5Sselect_none(space.id());
    Pattern part = *this;
    part.start[axis] += first * stride[axis];
    const hsize_t whole = block[axis] == H5S_UNLIMITED ? 0 : places / block[axis];
    const hsize_t rest = whole == 0 ? places : places % block[axis];
    for (const auto& [blocks, length] : {std::pair{whole, block[axis]}, {rest > 0 ? 1 : 0, rest}}) {
      if (blocks == 0) continue;
      part.count[axis] = blocks;
      part.block[axis] = length;
      H5Sselect_hyperslab(space.id(), H5S_SELECT_OR, part.start.data(), stride.data(), part.count.data(),
                          part.block.data());
      part.start[axis] += blocks * stride[axis];
    }
    return space;
  }
};

/// Cells of a source, and the cells of the virtual dataset that they fill, in the same order.
struct Mapping {
  std::string file;
  std::string dataset;
  Handle from;
  Handle to;
  h5::Box bounds;  // the box around `to`
};

/// A space of the box's size, with the part of `selection` that lies in the box.
Handle within(const h5::Box& box, const Handle& selection) {
  const Handle whole(H5Scopy(selection.id()));
  H5Sselect_hyperslab(whole.id(), H5S_SELECT_SET, box.corner.data(), nullptr, box.size.data(), nullptr);
  return Handle(H5Sselect_project_intersection(whole.id(), h5::make_space(box.size).id(), selection.id()));
}

class VirtualArray final : public Array {
 public:
  VirtualArray(const h5::Object& dataset, hid_t creation, ArrayOptions options)
      : dataset_(dataset),
        shape_(dataset.shape()),
        conventions_(dataset, options.imagery),
        unpack_(options.unpack),
        // Tools that join files copy the packing attributes to the whole, which must not apply twice.
        source_options_{options.unpack && !conventions_.packed(), options.depth + 1, options.imagery} {
    constexpr int deepest = 16;
    if (options.depth > deepest) refuse("the virtual dataset {} is its own source; write it again", dataset.name());
    std::size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    for (std::size_t i = 0; i < count; ++i) {
      add_sources(h5::name_from(
                      [&](char* out, std::size_t size) { return H5Pget_virtual_filename(creation, i, out, size); }),
                  h5::name_from(
                      [&](char* out, std::size_t size) { return H5Pget_virtual_dsetname(creation, i, out, size); }),
                  Handle(H5Pget_virtual_srcspace(creation, i)), Handle(H5Pget_virtual_vspace(creation, i)));
    }
  }

  [[nodiscard]] h5::Shape chunk() const override { return chunk_; }

  void read(const h5::Box& box, std::span<double> out) const override {
    const auto lock = h5::lock();
    std::fill(out.begin(), out.end(), NAN);
    for (const Mapping& mapping : mappings_) {
      if (h5::count_of(h5::intersection(box, mapping.bounds).size) > 0) read(mapping, box, out);
    }
    conventions_.apply(out, unpack_);
  }

 private:
  [[nodiscard]] std::optional<h5::Object> find_source(const std::string& file, const std::string& path) const {
    for (const fs::path& place : places_of(file, dataset_.holder())) {
      if (!fs::exists(place)) continue;
      const auto source = h5::Object::open_file(place, dataset_.opened()).find(path);
      return source && source->is_dataset() ? source : std::nullopt;
    }
    return std::nullopt;
  }

  void add_sources(const std::string& file, const std::string& path, const Handle& from, const Handle& to) {
    if (H5Sget_select_type(to.id()) == H5S_SEL_NONE) return;
    const Pattern source_pattern(from);
    const Pattern pattern(to);
    const bool is_series = pattern.open_axis && !source_pattern.open_axis;
    for (hsize_t number = 0; number == 0 || is_series; ++number) {
      const auto source = find_source(numbered(file, number), numbered(path, number));
      if (!source && number > 0) return;  // a series ends at its first gap
      if (!source) {
        refuse("the virtual dataset {} lacks its source, {} in {}; put that file back beside it", dataset_.name(),
               numbered(path, number), numbered(file, number));
      }
      if (source_pattern.open_axis) {
        if (source->shape().size() != source_pattern.start.size()) refuse_short(*source);
        const hsize_t places =
            std::min(source_pattern.places_within(source->shape()), pattern.places_within(shape_));
        if (places > 0)
          add(*source, source_pattern.select(source->shape(), 0, places), pattern.select(shape_, 0, places));
      } else {
        add(*source, Handle(H5Scopy(from.id())),
            is_series ? pattern.select(shape_, number, pattern.block[*pattern.open_axis])
                      : Handle(H5Scopy(to.id())));
      }
    }
  }

  void add(const h5::Object& source, Handle from, Handle to) {
    const h5::Shape chunk = open_array(source, source_options_)->chunk();
    if (mappings_.empty() && chunk.size() == chunk_.size()) chunk_ = chunk;
    const h5::Shape shape = source.shape();
    if (H5Sget_select_type(from.id()) == H5S_SEL_ALL) from = h5::make_space(shape);
    if (H5Sget_simple_extent_ndims(from.id()) != std::ssize(shape)) refuse_short(source);
    H5Sset_extent_simple(from.id(), static_cast<int>(shape.size()), shape.data(), nullptr);
    if (H5Sselect_valid(from.id()) <= 0 || H5Sget_select_npoints(from.id()) != H5Sget_select_npoints(to.id()))
      refuse_short(source);
    if (H5Sget_select_npoints(to.id()) == 0) return;
    h5::Box bounds = bounds_of(to);
    mappings_.push_back({source.file(), source.path(), std::move(from), std::move(to), std::move(bounds)});
  }

  [[noreturn]] void refuse_short(const h5::Object& source) const {
    refuse(
        "the virtual dataset {} maps other cells than its source, {}, holds ({}); complete that file, or write the "
        "virtual dataset again",
        dataset_.name(), source.name(), fmt::join(source.shape(), " x "));
  }

  [[nodiscard]] const Array& source_of(const Mapping& mapping) const {
    constexpr std::size_t most_open = 16;
    if (open_.size() >= most_open && !open_.contains(&mapping)) open_.clear();
    auto& source = open_[&mapping];
    if (!source)
      source =
          open_array(h5::Object::open_file(mapping.file, dataset_.opened()).at(mapping.dataset), source_options_);
    return *source;
  }

  void read(const Mapping& mapping, const h5::Box& box, std::span<double> out) const {
    const Handle wanted(H5Scopy(mapping.to.id()));
    H5Sselect_hyperslab(wanted.id(), H5S_SELECT_SET, box.corner.data(), nullptr, box.size.data(), nullptr);
    const Handle from(H5Sselect_project_intersection(mapping.to.id(), mapping.from.id(), wanted.id()));
    if (!from) dataset_.refuse_unreadable(h5::last_error());
    std::vector<double> chosen(H5Sget_select_npoints(from.id()));
    if (chosen.empty()) return;
    const h5::Box around = bounds_of(from);
    std::vector<double> values(h5::count_of(around.size));
    source_of(mapping).read(around, values);
    const auto supply = [](const void** buffer, std::size_t* bytes, void* all) -> herr_t {
      *buffer = static_cast<std::vector<double>*>(all)->data();
      *bytes = static_cast<std::vector<double>*>(all)->size() * sizeof(double);
      return 0;
    };
    if (H5Dgather(within(around, from).id(), values.data(), H5T_NATIVE_DOUBLE, chosen.size() * sizeof(double),
                  chosen.data(), nullptr, nullptr) < 0 ||
        H5Dscatter(supply, &chosen, H5T_NATIVE_DOUBLE, within(box, mapping.to).id(), out.data()) < 0)
      dataset_.refuse_unreadable(h5::last_error());
  }

  h5::Object dataset_;
  h5::Shape shape_;
  Conventions conventions_;
  bool unpack_;
  ArrayOptions source_options_;
  h5::Shape chunk_ = h5::Shape(shape_.size(), 1);  // the first source's chunk
  std::vector<Mapping> mappings_;
  mutable std::map<const Mapping*, std::unique_ptr<Array>> open_;
};

}  // namespace

std::unique_ptr<Array> open_virtual_array(const h5::Object& dataset, hid_t creation, ArrayOptions options) {
  return std::make_unique<VirtualArray>(dataset, creation, options);
}

}  // namespace ensc
