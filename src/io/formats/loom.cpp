#include <charconv>
#include <filesystem>

#include "io/formats/format.hpp"

namespace ensc {
namespace {

/// A loom file: genes by cells, with a group of attributes for each axis.
class Loom final : public Format {
  static bool has_genes(const h5::Object& matrix) {
    return matrix.path() == "/matrix" || matrix.path().starts_with("/layers/");
  }

  [[nodiscard]] bool holds(const h5::Object& object) const override {
    return object.root().has("col_attrs") && object.root().has("row_attrs");
  }
  [[nodiscard]] std::optional<AxisChoice> convention(const h5::Object& matrix) const override {
    return {{has_genes(matrix) ? Axis::columns : Axis::rows, "as in all loom files"}};
  }
  [[nodiscard]] NamePaths name_paths(const h5::Object& matrix) const override {
    const Names cells{"col_attrs/CellID", "col_attrs/obs_names", "col_attrs/cell_names"};
    const Names genes{"row_attrs/Gene", "row_attrs/var_names", "row_attrs/gene_names", "row_attrs/Accession",
                      "row_attrs/gene_ids"};
    if (has_genes(matrix)) return {cells, genes, "row_attrs/feature_types"};
    return {matrix.path().starts_with("/row_attrs/") ? genes : cells, {}, ""};
  }
  /// A letter outside ASCII is spelt by its number, as in "&#945;".
  [[nodiscard]] std::string decoded(std::string text) const override {
    for (std::size_t at = 0; (at = text.find("&#", at)) != std::string::npos; ++at) {
      std::uint32_t letter = 0;
      const char* end = std::from_chars(&text[at + 2], text.data() + text.size(), letter).ptr;
      if (*end == ';' && letter > 0 && letter <= 0x10FFFF && (letter < 0xD800 || letter >= 0xE000))
        text.replace(at, end + 1 - &text[at], std::filesystem::path(std::u32string(1, letter)).string());
    }
    return text;
  }
};

}  // namespace

const Format& loom_format() {
  static const Loom format;
  return format;
}

}  // namespace ensc
