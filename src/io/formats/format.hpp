#pragma once

#include "ensc/evaluation.hpp"
#include "io/hdf5/array.hpp"

namespace ensc {

using Names = std::vector<std::string>;

/// Which axis of a stored matrix holds the points. For a stack of images, the first or the last.
/// For a cube, the first two or the last two.
enum class Axis { rows, columns };

struct AxisChoice {
  Axis axis;
  std::string reason;  ///< for the log
};

/// A dense or sparse matrix. Rows and columns are those that h5ls prints, or would print if it were dense.
struct StoredMatrix {
  enum class Form { dense, csr, csc };

  h5::Object object;
  Form form = Form::dense;
  h5::Shape shape;
  bool is_cube = false;  ///< its first two axes, or its last two, hold the points

  // If it is sparse. One that is all zero may lack the last two.
  std::optional<h5::Object> pointers{};
  std::optional<h5::Object> indices{};
  std::optional<h5::Object> values{};
  bool has_spare_entries = false;  ///< past the last pointer

  // If it is a table, whose points can only be its rows.
  std::shared_ptr<Array> table{};
  Names column_titles{};
  std::optional<Truth> labels{};

  /// Such as "700 x 765 float32, CSR".
  [[nodiscard]] std::string describe() const;
};

/// Where a file may keep what it says of a matrix's points and features. Paths that it lacks are passed over.
struct NamePaths {
  std::vector<std::string> points;
  std::vector<std::string> features;  ///< such as gene symbols, and then identifiers
  std::string feature_types;          ///< such as "Gene Expression" and "Antibody Capture"
};

/// How a program lays its matrices out in HDF5. This base is plain HDF5, as h5py and ensc write it.
class Format {
 public:
  virtual ~Format() = default;

  /// Whether a group or dataset follows this format.
  [[nodiscard]] virtual bool holds(const h5::Object& /*object*/) const { return true; }
  [[nodiscard]] virtual bool is_matrix(const h5::Object& object) const {
    return object.is_numeric() || object.has("indptr");
  }
  /// Whether it is left out when a file's matrices and vectors are listed.
  [[nodiscard]] virtual bool hides(const h5::Object& /*object*/) const { return false; }
  /// Refuses an object that is no numeric matrix. A table gives its column `label_column` as labels, if it has it.
  [[nodiscard]] virtual StoredMatrix matrix(const h5::Object& object, const std::string& label_column) const;
  /// Where the format always puts the points.
  [[nodiscard]] virtual std::optional<AxisChoice> convention(const h5::Object& matrix) const;
  /// Why the points cannot be taken for the rows, where there is no convention. Empty if they can.
  [[nodiscard]] virtual std::string doubt() const { return ""; }
  [[nodiscard]] virtual NamePaths name_paths(const h5::Object& matrix) const;
  /// A stored string as its writer meant it.
  [[nodiscard]] virtual std::string decoded(std::string text) const { return text; }

 protected:
  static h5::Shape sparse_shape(const h5::Object& group, std::vector<double> shape = {});
  /// With the arrays indptr, indices and data.
  static StoredMatrix compressed(const h5::Object& group, StoredMatrix::Form form);
  /// "csr", "csc" or the like, if an attribute says so.
  static std::string stated_form(const h5::Object& group);
};

// One file each.
const Format& pandas_format();
const Format& tenx_format();
const Format& matlab_format();
const Format& julia_format();
const Format& loom_format();
const Format& anndata_format();

/// The first of those that holds the object, or else plain HDF5.
const Format& format_of(const h5::Object& object);

}  // namespace ensc
