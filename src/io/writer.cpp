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

h5::Handle make_space(const h5::Shape& shape) {
  return h5::Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                                  : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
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

/// Strings have fixed lengths, because parallel HDF5 cannot write others.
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
    const h5::Handle attribute(
        checked(H5Acreate2(object, name.c_str(), type, make_space(shape).id(), H5P_DEFAULT, H5P_DEFAULT), output));
    checked(H5Awrite(attribute.id(), type, data), output);
  };
  if (const auto* whole = std::get_if<Index>(&value)) write(H5T_NATIVE_INT64, {}, whole);
  if (const auto* real = std::get_if<double>(&value)) write(H5T_NATIVE_DOUBLE, {}, real);
  if (const auto* text = std::get_if<std::string>(&value)) write(string_type(text->size()), {}, text->c_str());
  if (const auto* list = std::get_if<std::vector<Index>>(&value))
    write(H5T_NATIVE_INT64, {list->size()}, list->data());
}

void Writer::write(const OutputPath& output) {
  h5::lock();
  Index bytes = 1 << 16;
  for (const Dataset& dataset : datasets_)
    bytes += 2048 + dataset.total_rows * dataset.columns.value_or(1) *
                        static_cast<Index>(H5Tget_size(dataset.stored_type));
  // A write that fails inside a collective HDF5 call can hang the other ranks. So take the space beforehand, and
  // again once HDF5 has truncated the file, and write the arrays independently.
  const auto reserve = [&] {
    comm_.together([&] {
      if (comm_.is_root()) output.reserve(bytes);
    });
  };
  reserve();
  h5::Handle file;
  comm_.together([&] {
    const h5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_fapl_mpio(access.id(), comm_.handle(), MPI_INFO_NULL);
    file =
        h5::Handle(checked(H5Fcreate(output.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()), output));
  });
  reserve();
  std::vector<h5::Handle> handles;
  comm_.together([&] {
    const h5::Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links.id(), 1);
    const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER);
    for (const Dataset& dataset : datasets_) {
      const h5::Handle space = make_space(shape_of(dataset.total_rows, dataset.columns));
      handles.emplace_back(checked(H5Dcreate2(file.id(), dataset.path.c_str(), dataset.stored_type, space.id(),
                                              links.id(), creation.id(), H5P_DEFAULT),
                                   output));
    }
    for (const auto& [path, attributes] : attributes_) {
      const h5::Handle object(checked(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT), output));
      for (const auto& [name, value] : attributes) write_attribute(object.id(), name, value, output);
    }
  });
  for (std::size_t i = 0; i < datasets_.size(); ++i) {
    comm_.together([&] {
      const Dataset& dataset = datasets_[i];
      if (dataset.rows * dataset.columns.value_or(1) == 0) return;
      const h5::Shape size = shape_of(dataset.rows, dataset.columns);
      const h5::Handle box = h5::select_box(
          handles[i].id(), shape_of(dataset.first_row, dataset.columns ? std::optional<Index>(0) : std::nullopt),
          size);
      checked(H5Dwrite(handles[i].id(), dataset.memory_type, make_space(size).id(), box.id(), H5P_DEFAULT,
                       dataset.values),
              output);
    });
  }
  handles.clear();
  comm_.together([&] {
    checked(H5Fflush(file.id(), H5F_SCOPE_LOCAL), output);  // every node's writes reach the disk
    checked(H5Fclose(file.release()), output);
  });
}

}  // namespace ensc
