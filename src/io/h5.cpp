#include "io/h5.hpp"

#include <climits>
#include <filesystem>
#include <set>
#include <sstream>

#include "core/fail.hpp"
#include "io/filters.hpp"
#include "io/sniff.hpp"

namespace ensc::h5 {
namespace {

namespace fs = std::filesystem;

std::set<std::string>& opened_files() {
  static std::set<std::string> files;
  return files;
}

Shape shape_of(const Handle& space) {
  if (H5Sget_simple_extent_type(space.id()) != H5S_SIMPLE)
    return H5Sget_simple_extent_type(space.id()) == H5S_SCALAR ? Shape{} : Shape{0};
  Shape shape(H5Sget_simple_extent_ndims(space.id()));
  H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr);
  return shape;
}

/// Saturates instead of overflowing.
Index count_of(const Shape& shape) {
  double count = 1;
  for (const hsize_t length : shape) count *= static_cast<double>(length);
  return static_cast<Index>(std::min(count, 0x1p53));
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

/// For HDF5's calls that return the length of a name, and fill a buffer if given one.
std::string name_from(const std::function<ssize_t(char*, std::size_t)>& get) {
  std::string name(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

/// Where HDF5 looks for the source file of a virtual dataset, in its order.
std::vector<fs::path> source_candidates(fs::path source, const fs::path& holder) {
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

}  // namespace

std::unique_lock<std::mutex> lock() {
  static std::mutex mutex;
  std::unique_lock held(mutex);
  [[maybe_unused]] static const bool started = (H5dont_atexit(), register_lzf(), true);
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

Handle select_box(hid_t dataset, const Shape& corner, const Shape& size) {
  Handle space(H5Dget_space(dataset));
  if (!size.empty()) H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, corner.data(), nullptr, size.data(), nullptr);
  return space;
}

std::vector<std::string> files_opened() { return {opened_files().begin(), opened_files().end()}; }

Object::Object(Handle handle, std::string file, std::string path)
    : handle_(std::make_shared<Handle>(std::move(handle))), file_(std::move(file)), path_(std::move(path)) {
  opened_files().insert(holder());
}

std::string Object::holder() const {
  return name_from([&](char* out, std::size_t size) { return H5Fget_name(id(), out, size); });
}

Object Object::open_file(const std::string& file) {
  const FileKind kind = sniff(file);
  lock();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access.id(), false, true);  // many shared file systems have no locks
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id()));
  if (!opened) refuse_file(file, kind, last_error());
  Handle root(H5Gopen2(opened.id(), "/", H5P_DEFAULT));
  if (!root) refuse_file(file, kind, last_error());
  return {std::move(root), file, "/"};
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
          child, file_, last_error());
    }
    place = Object(std::move(handle), file_, child);
  }
  return place;
}

Object Object::at(const std::string& path) const {
  std::optional<Object> found = find(path);
  if (!found)
    refuse("{} has no {}; `ensc inspect` lists what a file holds", file_, (fs::path(path_) / path).string());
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

void Object::require_sources(hid_t creation, int depth) const {
  if (depth > 16) refuse("the virtual dataset {} is its own source; write it again", name());
  std::size_t count = 0;
  H5Pget_virtual_count(creation, &count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<std::string, 2> source{
        name_from([&](char* out, std::size_t size) { return H5Pget_virtual_filename(creation, i, out, size); }),
        name_from([&](char* out, std::size_t size) { return H5Pget_virtual_dsetname(creation, i, out, size); })};
    for (std::string& text : source) {  // of a numbered series, which ends at its first gap, the first must exist
      for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at)
        text.replace(at, 2, text[at + 1] == 'b' ? "0" : "%");
    }
    const auto places = source[0] == "." ? std::vector<fs::path>{holder()} : source_candidates(source[0], holder());
    const auto place = std::ranges::find_if(places, [](const fs::path& path) { return fs::exists(path); });
    const auto dataset = place == places.end() ? std::nullopt : open_file(*place).find(source[1]);
    if (!dataset || !dataset->is_dataset()) {
      refuse("the virtual dataset {} lacks its source, {} in {}; put that file back beside it", name(), source[1],
             source[0]);
    }
    dataset->require_readable(depth + 1);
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
    opened_files().insert(path);
  }
}

void Object::require_readable() const { require_readable(0); }

void Object::require_readable(int depth) const {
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
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) require_sources(creation.id(), depth);
}

void Object::refuse_unreadable(const std::string& cause) const {
  refuse("cannot read {}: {}; the file seems damaged, so copy or write it again", name(), cause);
}

void Object::read_box(const Shape& corner, const Shape& size, hid_t type, void* out) const {
  if (count_of(size) == 0) return;
  const Handle memory(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr));
  const Handle box = select_box(id(), corner, size);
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
  if (!is_numeric()) refuse("{} holds {} data, where numbers are needed", name(), type_name());
  Shape size = shape();
  Shape corner(size.size());
  if (rows >= 0) {
    if (size.empty() || first + rows > static_cast<Index>(size[0])) refuse_unreadable("it is too short");
    corner[0] = first;
    size[0] = rows;
  }
  read_box(corner, size, type, resize(count_of(size)));
}

std::vector<std::string> Object::read_strings() const {
  auto strings = strings_of(type(), size(), [&](hid_t type, void* out) {
    return H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
  });
  if (!strings) refuse_unreadable("its strings cannot be decoded");
  return std::move(*strings);
}

}  // namespace ensc::h5
