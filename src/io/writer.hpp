#pragma once

#include <variant>

#include "io/descriptor.hpp"
#include "io/h5.hpp"
#include "io/output_path.hpp"

namespace ensc {

using Attribute = std::variant<Index, double, std::string, std::vector<Index>>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

/// Collects what an HDF5 file will hold, then writes it from all ranks. Every rank makes the same calls.
/// Arrays are not copied, so they must outlive write().
///
/// Rank 0 lays the file out with contiguous datasets, and each rank then writes its rows at their offsets. MPI-IO
/// would do no more, and it fails on 2 GiB at once, on long paths and on paths with a colon.
class Writer {
 public:
  explicit Writer(const Communicator& comm) : comm_(comm) { h5::lock(); }

  void attributes(const std::string& path, const Attributes& attributes);

  /// A dataset of each rank's rows in turn. With no `columns`, it is a vector. It is stored as `Stored`.
  template <class Stored = void, class T>
  void own_rows(const std::string& path, const T* values, Index rows, std::optional<Index> columns = {}) {
    add({path, h5::native_type<T>(), h5::native_type<std::conditional_t<std::is_void_v<Stored>, T, Stored>>(),
         values, rows, columns});
  }
  template <class Stored = void, class T>
  void own(const std::string& path, const std::vector<T>& values) {
    own_rows<Stored>(path, values.data(), std::ssize(values));
  }
  /// A vector that all ranks hold, of which this one writes the next `count` values.
  template <class T>
  void own_part(const std::string& path, const std::vector<T>& values, Index count) {
    own_rows(path, values.data(), count);
    datasets_.back().values = values.data() + datasets_.back().first_row;
  }
  template <class T>
  void own(const std::string& path, const MatrixOf<T>& rows) {
    own_rows(path, rows.data(), rows.rows(), rows.cols());
  }
  /// A CSR group in AnnData's layout.
  void own(const std::string& path, const SparseRows& rows, Index columns);

  /// A dataset of rank 0's values, which are copied.
  template <class T>
  void whole(const std::string& path, std::vector<T> values, std::optional<Index> columns = {}) {
    const Index rows = comm_.is_root() ? std::ssize(values) / std::max<Index>(columns.value_or(1), 1) : 0;
    own_rows(path, keep(std::move(values)), rows, columns);
  }
  void whole(const std::string& path, const Matrix& rows) {
    whole(path, std::vector(rows.data(), rows.data() + rows.size()), rows.cols());
  }
  void whole(const std::string& path, const Vector& values) {
    whole(path, std::vector(values.begin(), values.end()));
  }
  void whole(const std::string& path, const std::vector<std::string>& strings);

  /// Fills the output's temporary file.
  void write(const OutputPath& output);

 private:
  struct Dataset {
    std::string path;
    hid_t memory_type;
    hid_t stored_type;
    const void* values;
    Index rows;
    std::optional<Index> columns;
    Index first_row = 0;
    Index total_rows = 0;

    [[nodiscard]] Index row_bytes() const {
      return columns.value_or(1) * static_cast<Index>(H5Tget_size(stored_type));
    }
    /// Writes this rank's rows, given where the dataset starts.
    [[nodiscard]] bool write(const Descriptor& file, Index offset) const;
  };

  template <class T>
  const T* keep(std::vector<T> values) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    kept_.push_back(kept);
    return kept->data();
  }
  void add(Dataset dataset);
  std::vector<Index> lay_out(const OutputPath& output);
  hid_t string_type(std::size_t length);
  void write_attribute(hid_t object, const std::string& name, const Attribute& value, const OutputPath& output);

  const Communicator& comm_;
  std::vector<Dataset> datasets_;
  std::vector<std::pair<std::string, Attributes>> attributes_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<h5::Handle> types_;
};

}  // namespace ensc
