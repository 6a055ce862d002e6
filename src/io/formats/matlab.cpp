#include "base/fail.hpp"
#include "io/formats/format.hpp"

namespace ensc {
namespace {

/// MATLAB v7.3. Its columns are the rows that h5ls prints.
class Matlab final : public Format {
  static bool is_sparse(const h5::Object& object) {
    return object.has("jc") && object.has_attribute("MATLAB_sparse");
  }

  [[nodiscard]] bool holds(const h5::Object& object) const override {
    return object.file_starts_with("MATLAB") || object.has_attribute("MATLAB_class") || is_sparse(object);
  }
  [[nodiscard]] bool is_matrix(const h5::Object& object) const override {
    return is_sparse(object) || Format::is_matrix(object);
  }
  [[nodiscard]] bool hides(const h5::Object& object) const override {
    return object.text_attribute("MATLAB_class") == "char";
  }
  [[nodiscard]] StoredMatrix matrix(const h5::Object& object, const std::string& label_column) const override {
    if (object.has_attribute("MATLAB_empty"))
      refuse("{} is empty; name another matrix with --dataset", object.name());
    if (!is_sparse(object)) return Format::matrix(object, label_column);
    std::vector<double> shape = object.number_attribute("MATLAB_sparse");
    shape.insert(shape.begin(), static_cast<double>(object.at("jc").size() - 1));
    return {object,          StoredMatrix::Form::csr, sparse_shape(object, shape), false,
            object.at("jc"), object.find("ir"),       object.find("data"),         true};
  }
  [[nodiscard]] std::string doubt() const override {
    return "MATLAB files hold them either way, and appear transposed";
  }
};

}  // namespace

const Format& matlab_format() {
  static const Matlab format;
  return format;
}

}  // namespace ensc
