#include "io/formats/format.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace ensc {

const Format& format_of(const h5::Object& object) {
  for (const auto format : {pandas_format, tenx_format, matlab_format, julia_format, loom_format, anndata_format}) {
    if (format().holds(object)) return format();
  }
  static const Format plain;
  return plain;
}

std::string StoredMatrix::describe() const {
  if (table) return fmt::format("a pandas frame of {} rows", shape[0]);
  const auto numbers = form == Form::dense ? object : values;
  return fmt::format("{} {}{}", fmt::join(shape, " x "), numbers ? numbers->type_name() : "zero",
                     form == Form::dense ? ""
                     : form == Form::csr ? ", CSR"
                                         : ", CSC");
}

/// Without a `shape`, it takes the group's own.
h5::Shape Format::sparse_shape(const h5::Object& group, std::vector<double> shape) {
  if (shape.empty()) shape = group.number_attribute(group.has_attribute("shape") ? "shape" : "h5sparse_shape");
  if (shape.empty() && group.has("shape") && group.at("shape").size() == 2)
    shape = group.at("shape").read<double>();
  const auto is_length = [](double value) { return value >= 0 && value < 0x1p53 && value == std::floor(value); };
  if (shape.size() != 2 || !std::ranges::all_of(shape, is_length))
    refuse("the sparse matrix {} has no valid shape; give it a `shape` attribute of two whole numbers",
           group.name());
  return {static_cast<hsize_t>(shape[0]), static_cast<hsize_t>(shape[1])};
}

StoredMatrix Format::compressed(const h5::Object& group, StoredMatrix::Form form) {
  return {group, form, sparse_shape(group), false, group.at("indptr"), group.at("indices"), group.at("data")};
}

std::string Format::stated_form(const h5::Object& group) {
  return group.text_attribute("encoding-type") + group.text_attribute("h5sparse_format") +
         group.text_attribute("format");
}

StoredMatrix Format::matrix(const h5::Object& object, const std::string& /*label_column*/) const {
  using Form = StoredMatrix::Form;
  if (object.has("indptr")) {
    const std::string said = stated_form(object);
    if (said.starts_with("csr") || said.starts_with("csc"))
      return compressed(object, said.starts_with("csr") ? Form::csr : Form::csc);
    const h5::Shape shape = sparse_shape(object);
    if (shape[0] == shape[1])
      refuse(
          "the square sparse matrix {} does not say whether it is CSR or CSC; set its attribute encoding-type to "
          "csr_matrix or csc_matrix",
          object.name());
    return compressed(object,
                      static_cast<hsize_t>(object.at("indptr").size()) == shape[1] + 1 ? Form::csc : Form::csr);
  }
  if (object.is_group()) refuse("{} is a group, not a matrix; name a matrix in it with --dataset", object.name());
  if (!object.is_numeric() || hides(object))
    refuse("{} holds {} data, not real numbers; save it as a numeric matrix, or name another with --dataset",
           object.name(), object.is_numeric() ? "string" : object.type_name());
  if (object.shape().size() < 2)
    refuse("{} is a vector or a single number, not a matrix; name a matrix with --dataset", object.name());
  return {object, Form::dense, object.shape()};
}

std::optional<AxisChoice> Format::convention(const h5::Object& matrix) const {
  if (matrix.text_attribute("ensc_points") == "rows") return {{Axis::rows, "as the file says"}};
  return std::nullopt;
}

NamePaths Format::name_paths(const h5::Object& matrix) const {
  if (matrix.path() != "/X" && matrix.path() != "/matrix" && !matrix.path().starts_with("/layers/"))
    return {{"names/points"}, {}, ""};
  return {{"names/points"}, {"names/features"}, "names/feature_types"};
}

}  // namespace ensc
