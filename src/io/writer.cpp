#include "io/writer.hpp"

#include <numeric>

namespace ensc {
namespace {

template <class Status>
Status checked(Status status, const OutputPath& output) {
  if (status < 0) fail("cannot write {}: {}", output.name(), h5::last_error());
  return status;
}

h5::Shape shape_of(Index rows, std::optional<Index> columns) {
  h5::Shape shape{static_cast<hsize_t>(rows)};
  if (columns) shape.push_back(*columns);
  return shape;
}

}  // namespace

void Writer::attributes(const std::string& path, const Attributes& attributes) {
  attributes_.emplace_back(path, attributes);
}

void Writer::add(Dataset dataset) {
  const std::vector<Index> counts = comm_.gather(std::vector{dataset.rows});
  dataset.first_row = std::reduce(counts.begin(), counts.begin() + comm_.rank());
  dataset.total_rows = std::reduce(counts.begin(), counts.end());
  datasets_.push_back(std::move(dataset));
}

void Writer::own(const std::string& path, const SparseRows& rows, Index columns) {
  own(path + "/data", rows.values);
  own<Index>(path + "/indices", rows.indices);
  std::vector<Index> ends(rows.offsets.begin() + (comm_.is_root() ? 0 : 1), rows.offsets.end());
  for (Index& end : ends) end += datasets_.back().first_row;
  const Index count = std::ssize(ends);
  own_rows(path + "/indptr", keep(std::move(ends)), count);
  attributes(path, {{"encoding-type", "csr_matrix"},
                    {"encoding-version", "0.1.0"},
                    {"shape", std::vector{datasets_.back().total_rows - 1, columns}}});
}

/// Strings have fixed lengths, so that they can be written like any other array.
hid_t Writer::string_type(std::size_t length) {
  const hid_t type = types_.emplace_back(H5Tcopy(H5T_C_S1)).id();
  H5Tset_size(type, std::max<std::size_t>(length, 1));
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

void Writer::whole(const std::string& path, const std::vector<std::string>& strings) {
  std::size_t width = 1;
  for (const std::string& text : strings) width = std::max(width, text.size());
  std::vector<char> letters(width * strings.size());
  for (std::size_t i = 0; i < strings.size(); ++i) std::ranges::copy(strings[i], &letters[i * width]);
  const hid_t type = string_type(width);
  add({path, type, type, keep(std::move(letters)), comm_.is_root() ? std::ssize(strings) : 0, {}});
}

void Writer::write_attribute(hid_t object, const std::string& name, const Attribute& value,
                             const OutputPath& output) {
  const auto write = [&](hid_t type, const h5::Shape& shape, const void* data) {
    const h5::Handle attribute(checked(
        H5Acreate2(object, name.c_str(), type, h5::make_space(shape).id(), H5P_DEFAULT, H5P_DEFAULT), output));
    checked(H5Awrite(attribute.id(), type, data), output);
  };
  if (const auto* whole = std::get_if<Index>(&value)) write(H5T_NATIVE_INT64, {}, whole);
  if (const auto* real = std::get_if<double>(&value)) write(H5T_NATIVE_DOUBLE, {}, real);
  if (const auto* text = std::get_if<std::string>(&value)) write(string_type(text->size()), {}, text->c_str());
  if (const auto* list = std::get_if<std::vector<Index>>(&value))
    write(H5T_NATIVE_INT64, {list->size()}, list->data());
}

bool Writer::Dataset::write(const Descriptor& file, Index offset) const {
  const auto* bytes = static_cast<const std::byte*>(values);
  if (rows * row_bytes() == 0) return true;
  if (!file.seek(offset + first_row * row_bytes())) return false;
  if (memory_type == stored_type) return file.write_all({bytes, bytes + rows * row_bytes()});
  constexpr Index at_once = 1 << 16;
  const std::size_t from = H5Tget_size(memory_type);
  const std::size_t to = H5Tget_size(stored_type);
  Bytes converted(at_once * std::max(from, to));
  for (Index first = 0, total = rows * columns.value_or(1); first < total; first += at_once) {
    const Index count = std::min(at_once, total - first);
    std::copy_n(bytes + first * from, count * from, converted.begin());
    H5Tconvert(memory_type, stored_type, count, converted.data(), nullptr, H5P_DEFAULT);
    if (!file.write_all(std::span(converted).first(count * to))) return false;
  }
  return true;
}

/// Writes all but the datasets' values, and returns where each starts.
std::vector<Index> Writer::lay_out(const OutputPath& output) {
  Index bytes = 1 << 16;
  for (const Dataset& dataset : datasets_) bytes += 2048 + dataset.total_rows * dataset.row_bytes();
  // HDF5 cannot close a file on a full disk, so try for the space first. Creating the file gives it back.
  output.create();
  output.reserve(bytes);
  h5::Handle file(checked(H5Fcreate(output.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), output));
  const h5::Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links.id(), 1);
  const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER);
  H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY);
  std::vector<Index> offsets;
  for (const Dataset& dataset : datasets_) {
    const h5::Handle space = h5::make_space(shape_of(dataset.total_rows, dataset.columns));
    const h5::Handle made(checked(H5Dcreate2(file.id(), dataset.path.c_str(), dataset.stored_type, space.id(),
                                             links.id(), creation.id(), H5P_DEFAULT),
                                  output));
    offsets.push_back(static_cast<Index>(H5Dget_offset(made.id())));
  }
  for (const auto& [path, attributes] : attributes_) {
    const h5::Handle object(checked(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT), output));
    for (const auto& [name, value] : attributes) write_attribute(object.id(), name, value, output);
  }
  checked(H5Fclose(file.release()), output);
  return offsets;
}

void Writer::write(const OutputPath& output) {
  std::vector<Index> offsets;
  comm_.together([&] {
    if (comm_.is_root()) offsets = lay_out(output);
  });
  comm_.broadcast(offsets);
  Descriptor file;
  const auto all_ranks = [&](const std::function<bool()>& succeeds) {
    comm_.together([&] {
      if (!succeeds())
        fail("cannot write {}: {}; free some space, or choose another folder", output.name(), std::strerror(errno));
    });
  };
  all_ranks([&] { return static_cast<bool>(file = Descriptor(output.temporary(), O_WRONLY)); });
  for (std::size_t i = 0; i < datasets_.size(); ++i)
    all_ranks([&] { return datasets_[i].write(file, offsets[i]); });
  all_ranks([&] { return file.sync(); });
}

}  // namespace ensc
