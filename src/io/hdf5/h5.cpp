#include "io/hdf5/h5.hpp"

#include <climits>
#include <filesystem>

#include "base/fail.hpp"
#include "io/hdf5/filters.hpp"
#include "io/hdf5/npy.hpp"
#include "io/hdf5/opened_files.hpp"
#include "io/hdf5/sniff.hpp"

namespace ensc::h5 {
namespace {

namespace fs = std::filesystem;

Shape shape_of(const Handle& space) {
  if (H5Sget_simple_extent_type(space.id()) != H5S_SIMPLE)
    return H5Sget_simple_extent_type(space.id()) == H5S_SCALAR ? Shape{} : Shape{0};
  Shape shape(H5Sget_simple_extent_ndims(space.id()));
  H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr);
  return shape;
}

/// `read(type, buffer)` reads an attribute or dataset of `count` strings.
std::optional<std::vector<std::string>> strings_of(const Handle& stored, Index count,
                                                   const std::function<herr_t(hid_t, void*)>& read) {
  if (H5Tget_class(stored.id()) != H5T_STRING) return std::nullopt;
  const Handle type(H5Tcopy(stored.id()));
  std::vector<std::string> strings;
  if (H5Tis_variable_str(type.id()) > 0) {
    std::vector<char*> pointers(count);
    if (read(type.id(), pointers.data()) < 0) return std::nullopt;
    for (char* pointer : pointers) {
      strings.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return strings;
  }
  const std::size_t width = H5Tget_size(type.id()) + 1;
  H5Tset_size(type.id(), width);
  H5Tset_strpad(type.id(), H5T_STR_NULLTERM);
  std::vector<char> text(count * width);
  if (read(type.id(), text.data()) < 0) return std::nullopt;
  for (Index i = 0; i < count; ++i) strings.emplace_back(&text[i * width]);
  return strings;
}

}  // namespace

Box intersection(Box one, const Box& other) {
  for (std::size_t axis = 0; axis < one.size.size(); ++axis) {
    const hsize_t end = std::min(one.corner[axis] + one.size[axis], other.corner[axis] + other.size[axis]);
    one.corner[axis] = std::max(one.corner[axis], other.corner[axis]);
    one.size[axis] = end - std::min(one.corner[axis], end);
  }
  return one;
}

Index count_of(const Shape& shape) {
  double count = 1;
  for (const hsize_t length : shape) count *= static_cast<double>(length);
  return static_cast<Index>(std::min(count, 0x1p53));
}

Handle text_type(Index bytes) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.id(), std::max<Index>(bytes, 1));
  H5Tset_strpad(type.id(), H5T_STR_NULLPAD);
  H5Tset_cset(type.id(), H5T_CSET_UTF8);
  return type;
}

Handle make_space(const Shape& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

std::string name_from(const std::function<ssize_t(char*, std::size_t)>& get) {
  std::string name(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  std::unique_lock held(mutex);
  [[maybe_unused]] static const bool started = [] {
    // Many shared file systems have no locks. Only this setting reaches the files that HDF5 opens for itself,
    // behind links and virtual datasets, and it is read once, as the library starts.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    H5dont_atexit();
    register_filters();
    return true;
  }();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return held;
}

std::string last_error() {
  std::string message;
  const auto keep_first = [](unsigned, const H5E_error2_t* error, void* out) -> herr_t {
    auto& text = *static_cast<std::string*>(out);
    if (text.empty() && error->desc != nullptr) text = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &message);
  return message.substr(0, message.find('\n'));
}

Object::Object(Handle handle, std::shared_ptr<File> file, std::string path)
    : handle_(std::make_shared<Handle>(std::move(handle))), file_(std::move(file)), path_(std::move(path)) {
  opened().remember(holder());
}

std::string Object::holder() const {
  return name_from([&](char* out, std::size_t size) { return H5Fget_name(id(), out, size); });
}

Object Object::open_file(const std::string& file, const OpenedFiles& opened) {
  const std::string head = read_head(file);
  const auto held = lock();
  opened.remember(file);
  const Handle whole = is_npy(head) ? open_npy(file) : Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!whole) refuse_file(file, head, last_error());
  Handle root(H5Gopen2(whole.id(), "/", H5P_DEFAULT));
  if (!root) refuse_file(file, head, last_error());
  return {std::make_shared<File>(File{file, head, std::move(root), opened}), "/"};
}

std::optional<Object> Object::find(const std::string& path) const {
  Object place = *this;
  for (const fs::path& part : fs::path(path).relative_path()) {
    if (part.empty() || part == ".") continue;
    if (!place.has(part)) return std::nullopt;
    const std::string child = (fs::path(place.path_) / part).string();
    Handle handle(H5Oopen(place.id(), part.c_str(), H5P_DEFAULT));
    if (!handle) {
      refuse(
          "cannot open {} in {}: {}; if it is a link, put its target back, and otherwise the file is damaged or "
          "from a newer HDF5",
          child, file(), last_error());
    }
    place = Object(std::move(handle), file_, child);
  }
  return place;
}

Object Object::at(const std::string& path) const {
  std::optional<Object> found = find(path);
  if (!found)
    refuse("{} has no {}; `ensc inspect` lists what a file holds", file(), (fs::path(path_) / path).string());
  return *found;
}

std::vector<Object> Object::members() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const auto*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names);
  std::vector<Object> found;
  for (const std::string& name : names) {
    Handle handle(H5Oopen(id(), name.c_str(), H5P_DEFAULT));
    if (handle) found.push_back({std::move(handle), file_, (fs::path(path_) / name).string()});
  }
  return found;
}

std::string Object::address() const {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  H5Oget_info3(id(), &info, H5O_INFO_BASIC);
  const auto& place = info.token;
#else
  H5O_info_t info{};
  H5Oget_info2(id(), &info, H5O_INFO_BASIC);
  const auto& place = info.addr;
#endif
  return std::string(reinterpret_cast<const char*>(&place), sizeof place) + std::to_string(info.fileno);
}

std::vector<std::string> Object::attribute_names() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names);
  return names;
}

std::string Object::text_attribute(const char* name) const {
  const Handle attribute(H5Aopen(id(), name, H5P_DEFAULT));
  if (!attribute || count_of(shape_of(Handle(H5Aget_space(attribute.id())))) != 1) return "";
  const auto text = strings_of(Handle(H5Aget_type(attribute.id())), 1,
                               [&](hid_t type, void* out) { return H5Aread(attribute.id(), type, out); });
  return text ? text->front() : "";
}

std::vector<double> Object::number_attribute(const char* name) const {
  const Handle attribute(H5Aopen(id(), name, H5P_DEFAULT));
  if (!attribute) return {};
  std::vector<double> values(count_of(shape_of(Handle(H5Aget_space(attribute.id())))));
  if (H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, values.data()) < 0) values.clear();
  return values;
}

Shape Object::shape() const { return is_dataset() ? shape_of(Handle(H5Dget_space(id()))) : Shape{0}; }

Index Object::size() const { return count_of(shape()); }

bool Object::is_numeric() const {
  const H5T_class_t kind = is_dataset() ? H5Tget_class(type().id()) : H5T_NO_CLASS;
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_BITFIELD;
}

std::string Object::type_name() const {
  if (!is_dataset()) return "group";
  const Handle stored = type();
  const std::size_t bits = 8 * H5Tget_size(stored.id());
  switch (H5Tget_class(stored.id())) {
    case H5T_INTEGER:
      return fmt::format("{}int{}", H5Tget_sign(stored.id()) == H5T_SGN_NONE ? "u" : "", bits);
    case H5T_FLOAT:
      return fmt::format("float{}", bits);
    case H5T_ENUM:
    case H5T_BITFIELD:
      return "boolean or enumerated";
    case H5T_STRING:
      return "string";
    case H5T_COMPOUND:
      return "compound (complex numbers or records)";
    case H5T_REFERENCE:
      return "reference (such as a MATLAB cell array)";
    default:
      return "non-numeric";
  }
}

void Object::require_external_files(hid_t creation) const {
  const Handle access(H5Dget_access_plist(id()));
  hsize_t unplaced = size() * H5Tget_size(type().id());
  for (int i = 0; i < H5Pget_external_count(creation) && unplaced > 0; ++i) {
    std::array<char, PATH_MAX> file{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(creation, i, file.size() - 1, file.data(), &offset, &bytes);
    const fs::path path = fs::path(name_from([&](char* out, std::size_t room) {
                            return H5Pget_efile_prefix(access.id(), out, room);
                          })) /
                          file.data();
    bytes = std::min(bytes, unplaced);
    unplaced -= bytes;
    std::error_code error;
    if (fs::file_size(path, error) < offset + bytes || error)
      refuse("{} keeps its values in {}, which is missing or cut short; put that file back", name(), path.string());
    opened().remember(path);
  }
}

void Object::require_numeric() const {
  if (!is_numeric()) refuse("{} holds {} data, where numbers are needed", name(), type_name());
}

void Object::require_readable() const {
  if (!is_dataset()) refuse("{} is a group, where a dataset is needed", name());
  const Handle creation(H5Dget_create_plist(id()));
  for (const Filter& filter : filters_of(creation.id())) {
    if (H5Zfilter_avail(filter.id) <= 0) {
      refuse(
          "{} needs the HDF5 filter {} (number {}), which is not installed; set HDF5_PLUGIN_PATH to its plugin, or "
          "save the data with gzip",
          name(), filter.name, filter.id);
    }
  }
  require_external_files(creation.id());
}

void Object::refuse_unreadable(const std::string& cause) const {
  refuse("cannot read {}: {}; the file seems damaged, so copy or write it again", name(), cause);
}

void Object::read_box(const Box& part, hid_t type, void* out) const {
  const Shape& size = part.size;
  if (count_of(size) == 0) return;
  const Handle memory = make_space(size);
  const Handle box(H5Dget_space(id()));
  if (!size.empty())
    H5Sselect_hyperslab(box.id(), H5S_SELECT_SET, part.corner.data(), nullptr, size.data(), nullptr);
  const Handle stored = this->type();
  if (H5Tget_class(stored.id()) != H5T_BITFIELD) {
    if (H5Dread(id(), type, memory.id(), box.id(), H5P_DEFAULT, out) < 0) refuse_unreadable(last_error());
    return;
  }
  // Julia and PyTables store booleans as bit fields, which HDF5 converts only to other bit fields.
  if (H5Dread(id(), H5T_NATIVE_B8, memory.id(), box.id(), H5P_DEFAULT, out) < 0) refuse_unreadable(last_error());
  H5Tconvert(H5T_NATIVE_UINT8, type, count_of(size), out, nullptr, H5P_DEFAULT);
}

void Object::read_rows(Index first, Index rows, hid_t type, const std::function<void*(Index)>& resize) const {
  require_numeric();
  Shape size = shape();
  Shape corner(size.size());
  if (rows >= 0) {
    if (size.empty() || first + rows > static_cast<Index>(size[0])) refuse_unreadable("it is too short");
    corner[0] = first;
    size[0] = rows;
  }
  read_box({corner, size}, type, resize(count_of(size)));
}

std::vector<std::string> Object::read_strings() const {
  auto strings = strings_of(type(), size(), [&](hid_t type, void* out) {
    return H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
  });
  if (!strings) refuse_unreadable("its strings cannot be decoded");
  return std::move(*strings);
}

}  // namespace ensc::h5
