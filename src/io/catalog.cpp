#include "io/catalog.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/fail.hpp"
#include "io/frame.hpp"

namespace ensc {
namespace {

bool is_sparse_group(const h5::Object& object) {
  return object.has("indptr") || (object.has("jc") && object.has_attribute("MATLAB_sparse"));
}

bool is_matlab_text(const h5::Object& object) { return object.text_attribute("MATLAB_class") == "char"; }

Index long_axes(const h5::Shape& shape) {
  return std::ranges::count_if(shape, [](hsize_t length) { return length != 1; });
}

h5::Shape sparse_shape(const h5::Object& group) {
  std::vector<double> shape = group.number_attribute(group.has_attribute("shape") ? "shape" : "h5sparse_shape");
  if (group.has("jc")) {  // MATLAB's columns are the rows that h5ls would print
    shape = group.number_attribute("MATLAB_sparse");
    shape.insert(shape.begin(), static_cast<double>(group.at("jc").size() - 1));
  } else if (shape.empty() && group.has("shape") && group.at("shape").size() == 2) {
    shape = group.at("shape").read<double>();
  }
  const auto is_length = [](double value) { return value >= 0 && value < 0x1p53 && value == std::floor(value); };
  if (shape.size() != 2 || !std::ranges::all_of(shape, is_length)) {
    refuse("the sparse matrix {} has no valid shape; give it a `shape` attribute of two whole numbers",
           group.name());
  }
  return {static_cast<hsize_t>(shape[0]), static_cast<hsize_t>(shape[1])};
}

std::string stated_form(const h5::Object& group) {
  return group.text_attribute("encoding-type") + group.text_attribute("h5sparse_format") +
         group.text_attribute("format");
}

StoredMatrix::Form sparse_form(const h5::Object& group, const h5::Shape& shape) {
  using Form = StoredMatrix::Form;
  const std::string said = stated_form(group);
  if (group.has("jc") || said.starts_with("csr")) return Form::csr;
  if (is_tenx(group) || said.starts_with("csc")) return Form::csc;
  if (shape[0] == shape[1]) {
    refuse(
        "the square sparse matrix {} does not say whether it is CSR or CSC; set its attribute encoding-type to "
        "csr_matrix or csc_matrix",
        group.name());
  }
  return static_cast<hsize_t>(group.at("indptr").size()) == shape[1] + 1 ? Form::csc : Form::csr;
}

void list_below(const h5::Object& group, int depth, std::set<std::string>& seen, Catalog& catalog) {
  for (const h5::Object& member : group.members()) {
    // MATLAB keeps the contents of cell arrays in /#refs#.
    if (member.path().starts_with("/#") || is_matlab_text(member) || !seen.insert(member.address()).second)
      continue;
    if (const auto length = vector_length(member)) {
      if (*length > 1) catalog.vectors.push_back(member);
    } else if (is_sparse_group(member) || Frame::is_frame(member) || member.is_numeric()) {
      catalog.matrices.push_back(member);
    } else if (member.is_group() && depth < 64) {
      list_below(member, depth + 1, seen, catalog);
    }
  }
}

}  // namespace

bool is_tenx(const h5::Object& object) {
  if (object.has("barcodes")) return true;
  // Bioconductor leaves out the barcodes of unnamed cells.
  if (!object.has("indptr") || !object.has("shape") || object.has_attribute("shape") ||
      !stated_form(object).empty())
    return false;
  return static_cast<hsize_t>(object.at("indptr").size()) == sparse_shape(object)[1] + 1;
}

std::optional<h5::Object> StoredMatrix::part(const std::string& name) const {
  if (!object.has("jc")) return object.at(name);
  return object.find(name == "indptr" ? "jc" : name == "indices" ? "ir" : name);
}

std::string StoredMatrix::describe() const {
  const auto values = form == Form::dense ? object : part("data");
  return fmt::format("{} {}{}", fmt::join(shape, " x "), values ? values->type_name() : "zero",
                     form == Form::dense ? ""
                     : form == Form::csr ? ", CSR"
                                         : ", CSC");
}

StoredMatrix as_matrix(const h5::Object& object) {
  if (is_sparse_group(object)) {
    const h5::Shape shape = sparse_shape(object);
    return {object, sparse_form(object, shape), shape};
  }
  if (object.is_group()) refuse("{} is a group, not a matrix; name a matrix in it with --dataset", object.name());
  if (object.has_attribute("MATLAB_empty"))
    refuse("{} is empty; name another matrix with --dataset", object.name());
  if (!object.is_numeric() || is_matlab_text(object)) {
    refuse("{} holds {} data, not real numbers; save it as a numeric matrix, or name another with --dataset",
           object.name(), is_matlab_text(object) ? "string" : object.type_name());
  }
  if (object.shape().size() < 2)
    refuse("{} is a vector or a single number, not a matrix; name a matrix with --dataset", object.name());
  return {object, StoredMatrix::Form::dense, object.shape()};
}

std::optional<Index> vector_length(const h5::Object& object) {
  if (object.has("codes") && object.has("categories")) return object.at("codes").size();
  if (object.has("values") && object.has("mask")) return object.at("values").size();
  if (object.is_dataset() && long_axes(object.shape()) <= 1) return object.size();
  return std::nullopt;
}

std::string some_paths(const std::vector<h5::Object>& objects) {
  constexpr std::size_t most = 12;
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < std::min(objects.size(), most); ++i) paths.push_back(objects[i].path());
  if (objects.size() > most) paths.push_back(fmt::format("{} more", objects.size() - most));
  return objects.empty() ? "none" : fmt::format("{}", fmt::join(paths, ", "));
}

Catalog list_contents(const h5::Object& root) {
  Catalog catalog;
  std::set<std::string> seen{root.address()};
  list_below(root, 0, seen, catalog);
  return catalog;
}

}  // namespace ensc
