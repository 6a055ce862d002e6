#include "io/output/writer.hpp"

#include "io/hdf5/descriptor.hpp"
#include "io/hdf5/h5.hpp"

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

h5::Handle type_of(Element element) {
  const bool is_long = element.bytes == 8;
  if (element.kind == Element::Kind::whole)
    return h5::Handle(H5Tcopy(is_long ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32));
  if (element.kind == Element::Kind::real)
    return h5::Handle(H5Tcopy(is_long ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT));
  return h5::text_type(element.bytes);
}

void write_attribute(hid_t object, const std::string& name, const Attribute& value, const OutputPath& output) {
  const auto write = [&](hid_t type, const h5::Shape& shape, const void* data) {
    const h5::Handle attribute(checked(
        H5Acreate2(object, name.c_str(), type, h5::make_space(shape).id(), H5P_DEFAULT, H5P_DEFAULT), output));
    checked(H5Awrite(attribute.id(), type, data), output);
  };
  if (const auto* whole = std::get_if<Index>(&value)) write(H5T_NATIVE_INT64, {}, whole);
  if (const auto* real = std::get_if<double>(&value)) write(H5T_NATIVE_DOUBLE, {}, real);
  if (const auto* text = std::get_if<std::string>(&value))
    write(type_of({Element::Kind::text, std::ssize(*text)}).id(), {}, text->c_str());
  if (const auto* list = std::get_if<std::vector<Index>>(&value))
    write(H5T_NATIVE_INT64, {list->size()}, list->data());
}

/// Writes this rank's rows, given where the dataset starts.
bool write_rows(const Layout::Dataset& dataset, const Descriptor& file, Index offset) {
  const auto* bytes = static_cast<const std::byte*>(dataset.values);
  const Index from = dataset.held.bytes;
  const Index to = dataset.stored.bytes;
  if (dataset.count() == 0) return true;
  if (!file.seek(offset + dataset.first_row * dataset.row_bytes())) return false;
  if (dataset.held == dataset.stored) return file.write_all({bytes, bytes + dataset.count() * to});
  const Index at_once = std::min<Index>(dataset.count(), 1 << 19);
  Bytes converted(at_once * std::max(from, to));
  for (Index first = 0; first < dataset.count(); first += at_once) {
    const Index count = std::min(at_once, dataset.count() - first);
    std::copy_n(bytes + first * from, count * from, converted.begin());
    H5Tconvert(type_of(dataset.held).id(), type_of(dataset.stored).id(), count, converted.data(), nullptr,
               H5P_DEFAULT);
    if (!file.write_all(std::span(converted).first(count * to))) return false;
  }
  return true;
}

/// Writes all but the datasets' values, and returns where each starts.
std::vector<Index> lay_out(const Layout& layout, const OutputPath& output) {
  Index bytes = 1 << 16;
  for (const Layout::Dataset& dataset : layout.datasets()) bytes += 2048 + dataset.total_rows * dataset.row_bytes();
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
  for (const Layout::Dataset& dataset : layout.datasets()) {
    const h5::Handle space = h5::make_space(shape_of(dataset.total_rows, dataset.columns));
    const h5::Handle made(checked(H5Dcreate2(file.id(), dataset.path.c_str(), type_of(dataset.stored).id(),
                                             space.id(), links.id(), creation.id(), H5P_DEFAULT),
                                  output));
    offsets.push_back(static_cast<Index>(H5Dget_offset(made.id())));
  }
  for (const auto& [path, attributes] : layout.attributes()) {
    const h5::Handle object(checked(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT), output));
    for (const auto& [name, value] : attributes) write_attribute(object.id(), name, value, output);
  }
  checked(H5Fclose(file.release()), output);
  return offsets;
}

}  // namespace

void write_file(const Layout& layout, const OutputPath& output) {
  const Communicator& comm = layout.comm();
  const auto held = h5::lock();
  std::vector<Index> offsets;
  comm.together([&] {
    if (comm.is_root()) offsets = lay_out(layout, output);
  });
  comm.broadcast(offsets);
  Descriptor file;
  const auto all_ranks = [&](const std::function<bool()>& succeeds) {
    comm.together([&] {
      if (!succeeds())
        fail("cannot write {}: {}; free some space, or choose another folder", output.name(), std::strerror(errno));
    });
  };
  // Linux's NFS client widens a write to the whole cached page, which may hold stale bytes of another host's rows.
  // It never widens a synchronous write, and unlike a range lock that works on every mount.
  const int flags = O_WRONLY | (comm.nodes() > 1 ? O_DSYNC : 0);
  all_ranks([&] { return static_cast<bool>(file = Descriptor(output.temporary(), flags)); });
  for (std::size_t i = 0; i < layout.datasets().size(); ++i)
    all_ranks([&] { return write_rows(layout.datasets()[i], file, offsets[i]); });
  all_ranks([&] { return file.sync(); });
}

}  // namespace ensc
