#pragma once

#include <variant>

#include "ensc/results.hpp"
#include "ensc/types.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// A type of array element.
struct Element {
  enum class Kind : char { whole = 'i', real = 'f', text = 'S' };
  Kind kind;
  Index bytes;

  template <class T>
  static Element of() {
    static_assert(std::is_signed_v<T> && sizeof(T) >= 4);
    return {std::is_floating_point_v<T> ? Kind::real : Kind::whole, sizeof(T)};
  }
  bool operator==(const Element&) const = default;
};

/// The named arrays and attributes of a result, for a file or for Python. Every rank makes the same calls.
/// Own arrays are not copied, so they must outlive it.
class Layout {
 public:
  /// Each rank's rows in turn.
  struct Dataset {
    std::string path;
    Element held;
    Element stored;
    const void* values;
    Index rows;
    std::optional<Index> columns;  ///< nothing for a vector
    Index first_row = 0;
    Index total_rows = 0;

    [[nodiscard]] Index count() const { return rows * columns.value_or(1); }
    [[nodiscard]] Index row_bytes() const { return columns.value_or(1) * stored.bytes; }
  };

  explicit Layout(const Communicator& comm) : comm_(comm) {}

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const std::vector<Dataset>& datasets() const { return datasets_; }
  [[nodiscard]] const std::vector<std::pair<std::string, Attributes>>& attributes() const { return attributes_; }

  void attributes(const std::string& path, const Attributes& attributes) {
    attributes_.emplace_back(path, attributes);
  }

  /// It is stored as `Stored`.
  template <class Stored = void, class T>
  void own_rows(const std::string& path, const T* values, Index rows, std::optional<Index> columns = {}) {
    add({path, Element::of<T>(), Element::of<std::conditional_t<std::is_void_v<Stored>, T, Stored>>(), values, rows,
         columns});
  }
  template <class Stored = void, class T>
  void own(const std::string& path, const std::vector<T>& values) {
    own_rows<Stored>(path, values.data(), std::ssize(values));
  }
  /// A vector that all ranks hold, of which this one gives the next `count` values.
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

  /// The same for a matrix that all ranks hold.
  void whole(const std::string& path, const SparseRows& rows, Index columns) {
    own(path, comm_.is_root() ? rows : *keep(std::vector<SparseRows>(1)), columns);
  }

  /// A dataset of rank 0's values, which are copied.
  template <class T>
  void whole(const std::string& path, std::vector<T> values, std::optional<Index> columns = {}) {
    const Index rows = comm_.is_root() ? std::ssize(values) / std::max<Index>(columns.value_or(1), 1) : 0;
    own_rows(path, keep(std::move(values)), rows, columns);
  }
  template <class T>
  void whole(const std::string& path, const MatrixOf<T>& rows) {
    whole(path, std::vector(rows.data(), rows.data() + rows.size()), rows.cols());
  }
  void whole(const std::string& path, const Vector& values) {
    whole(path, std::vector(values.begin(), values.end()));
  }
  /// Strings have fixed lengths, so that they can be written like any other array.
  void whole(const std::string& path, const std::vector<std::string>& strings);

 private:
  template <class T>
  const T* keep(std::vector<T> values) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    kept_.push_back(kept);
    return kept->data();
  }
  void add(Dataset dataset);

  const Communicator& comm_;
  std::vector<Dataset> datasets_;
  std::vector<std::pair<std::string, Attributes>> attributes_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace ensc
