#include "io/formats/format.hpp"

namespace ensc {
namespace {

/// 10x Genomics: a CSC matrix with a column per cell.
class Tenx final : public Format {
  [[nodiscard]] bool holds(const h5::Object& object) const override {
    if (!object.has("indptr") || object.has("barcodes")) return object.has("indptr");
    // Bioconductor leaves out the barcodes of unnamed cells.
    return object.has("shape") && !object.has_attribute("shape") && stated_form(object).empty() &&
           object.at("shape").size() == 2 && object.at("shape").is_numeric() &&
           static_cast<double>(object.at("indptr").size()) == object.at("shape").read<double>()[1] + 1;
  }
  [[nodiscard]] StoredMatrix matrix(const h5::Object& object, const std::string& label_column) const override {
    return stated_form(object).empty() ? compressed(object, StoredMatrix::Form::csc)
                                       : Format::matrix(object, label_column);
  }
  [[nodiscard]] std::optional<AxisChoice> convention(const h5::Object& /*matrix*/) const override {
    return {{Axis::columns, "as in all 10x files"}};
  }
  [[nodiscard]] NamePaths name_paths(const h5::Object& matrix) const override {
    const std::string& path = matrix.path();
    return {{path + "/barcodes"},
            {path + "/features/name", path + "/gene_names", path + "/features/id", path + "/genes"},
            path + "/features/feature_type"};
  }
};

}  // namespace

const Format& tenx_format() {
  static const Tenx format;
  return format;
}

}  // namespace ensc
