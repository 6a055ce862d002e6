#pragma once

#include <hdf5.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ensc/types.hpp"
#include "io/hdf5/opened_files.hpp"

// A thin layer over HDF5's C interface.
namespace ensc::h5 {

/// Owns an identifier of any kind. It is false if the call that made it failed.
class Handle {
 public:
  explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  explicit operator bool() const { return id_ >= 0; }
  [[nodiscard]] hid_t id() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// HDF5 is not thread safe: threads hold this around their calls. It also readies the library for the thread.
std::unique_lock<std::recursive_mutex> lock();

/// The innermost message of the last failure.
std::string last_error();

/// For HDF5's calls that return the length of a name, and fill a buffer if given one.
std::string name_from(const std::function<ssize_t(char*, std::size_t)>& get);

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  constexpr bool is_signed = std::is_signed_v<T>;
  if constexpr (sizeof(T) == 1) return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if constexpr (sizeof(T) == 2) return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if constexpr (sizeof(T) == 4) return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

using Shape = std::vector<hsize_t>;

struct Box {
  Shape corner;
  Shape size;
};

/// It has no cells if they do not meet.
Box intersection(Box one, const Box& other);

/// Saturates instead of overflowing.
Index count_of(const Shape& shape);

/// UTF-8 strings of a fixed length.
Handle text_type(Index bytes);

/// With every cell selected.
Handle make_space(const Shape& shape);

/// A group or dataset of a file that is open for reading. Failures are refusals that name it.
class Object {
 public:
  /// The root group. A NumPy file appears as one that holds /X. Refuses any other file, and says how to convert it.
  /// It is noted in `opened`, as is every file that it leads to.
  static Object open_file(const std::string& file, const OpenedFiles& opened = {});
  [[nodiscard]] const OpenedFiles& opened() const { return file_->opened; }
  /// That of the file which was opened, whichever file a link has led to.
  [[nodiscard]] Object root() const { return {file_, "/"}; }
  /// Whether the file's first bytes are these. Some programs sign a file before its HDF5 begins.
  [[nodiscard]] bool file_starts_with(std::string_view signature) const {
    return file_->head.starts_with(signature);
  }

  [[nodiscard]] hid_t id() const { return handle_->id(); }
  [[nodiscard]] const std::string& file() const { return file_->name; }
  [[nodiscard]] const std::string& path() const { return path_; }
  /// The file that really holds it, which a link may make another.
  [[nodiscard]] std::string holder() const;
  /// Such as "/X in data.h5".
  [[nodiscard]] std::string name() const { return path_ + " in " + file(); }
  [[nodiscard]] bool is_group() const { return H5Iget_type(id()) == H5I_GROUP; }
  [[nodiscard]] bool is_dataset() const { return H5Iget_type(id()) == H5I_DATASET; }

  /// Nothing if there is no such link. Refuses a link whose target is missing.
  [[nodiscard]] std::optional<Object> find(const std::string& path) const;
  [[nodiscard]] Object at(const std::string& path) const;
  [[nodiscard]] bool has(const std::string& link) const {
    return is_group() && H5Lexists(id(), link.c_str(), H5P_DEFAULT) > 0;
  }
  /// The members that can be opened.
  [[nodiscard]] std::vector<Object> members() const;
  /// Equal for two links to one object.
  [[nodiscard]] std::string address() const;

  [[nodiscard]] bool has_attribute(const char* name) const { return H5Aexists(id(), name) > 0; }
  [[nodiscard]] std::vector<std::string> attribute_names() const;
  /// Empty if absent, or of another kind.
  [[nodiscard]] std::string text_attribute(const char* name) const;
  [[nodiscard]] std::vector<double> number_attribute(const char* name) const;

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Index size() const;
  [[nodiscard]] Handle type() const { return Handle(H5Dget_type(id())); }
  [[nodiscard]] bool is_numeric() const;
  /// Such as "float32" or "string".
  [[nodiscard]] std::string type_name() const;

  /// Refuses a dataset that lacks a filter or its external storage.
  void require_readable() const;
  void require_numeric() const;
  /// Reads a box as it is stored, converted to `type`. For data from users, see Array.
  void read_box(const Box& part, hid_t type, void* out) const;
  /// Reads rows from `first` on, or all.
  template <class T>
  [[nodiscard]] std::vector<T> read(Index first = 0, Index rows = -1) const {
    std::vector<T> values;
    read_rows(first, rows, native_type<T>(), [&](Index count) {
      values.resize(count);
      return values.data();
    });
    return values;
  }
  [[nodiscard]] std::vector<std::string> read_strings() const;
  [[noreturn]] void refuse_unreadable(const std::string& cause) const;

 private:
  struct File {
    std::string name;
    std::string head;
    Handle root;
    OpenedFiles opened;
  };

  Object(std::shared_ptr<File> file, std::string path)
      : handle_(file, &file->root), file_(std::move(file)), path_(std::move(path)) {}
  Object(Handle handle, std::shared_ptr<File> file, std::string path);
  void read_rows(Index first, Index rows, hid_t type, const std::function<void*(Index)>& resize) const;
  void require_external_files(hid_t creation) const;

  std::shared_ptr<Handle> handle_;
  std::shared_ptr<File> file_;
  std::string path_;
};

}  // namespace ensc::h5
