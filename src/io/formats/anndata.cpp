#include <filesystem>

#include "io/formats/format.hpp"

namespace ensc {
namespace {

/// AnnData, at the root of a file or in a group, as each modality of MuData is.
class AnnData final : public Format {
  /// The nearest group around an object that is an AnnData.
  static std::optional<h5::Object> home_of(const h5::Object& object) {
    for (std::filesystem::path path = object.path(); path.has_relative_path();) {
      const h5::Object group = object.root().at(path = path.parent_path());
      if (group.text_attribute("encoding-type") == "anndata" || (group.has("obs") && group.has("var")))
        return group;
    }
    return object.file().ends_with(".h5ad") && object.has_attribute("encoding-type") ? std::optional(object.root())
                                                                                     : std::nullopt;
  }

  [[nodiscard]] bool holds(const h5::Object& object) const override {
    return object.path().find("/uns/") == std::string::npos && home_of(object);
  }
  [[nodiscard]] std::optional<AxisChoice> convention(const h5::Object& /*matrix*/) const override {
    return {{Axis::rows, "as in all AnnData files"}};
  }
  [[nodiscard]] NamePaths name_paths(const h5::Object& matrix) const override {
    const h5::Object home = *home_of(matrix);
    const std::filesystem::path folder = home.path();
    const auto index_of = [&](const char* table) -> std::string {
      const std::string index = home.find(table) ? home.at(table).text_attribute("_index") : "";
      return folder / table / (index.empty() ? "_index" : index);
    };
    const std::string path = std::filesystem::path(matrix.path()).lexically_relative(folder);
    if (path.starts_with("obsm/") || path.starts_with("obsp/")) return {{index_of("obs")}, {}, ""};
    if (path.starts_with("varm/") || path.starts_with("varp/")) return {{index_of("var")}, {}, ""};
    if (path != "X" && path != "raw/X" && !path.starts_with("layers/")) return {};
    const char* genes = path == "raw/X" ? "raw/var" : "var";
    return {{index_of("obs")},
            {index_of(genes), folder / genes / "gene_ids", folder / genes / "gene_symbols"},
            folder / genes / "feature_types"};
  }
};

}  // namespace

const Format& anndata_format() {
  static const AnnData format;
  return format;
}

}  // namespace ensc
