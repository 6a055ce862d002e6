#include "io/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "io/catalog.hpp"
#include "io/truth_reader.hpp"

namespace ensc {
namespace {

/// The path of an AnnData table's index.
std::string index_of(const h5::Object& home, const std::string& table) {
  const auto found = home.find(table);
  const std::string index = found ? found->text_attribute("_index") : "";
  return std::filesystem::path(home.path()) / table / (index.empty() ? "_index" : index);
}

NamePaths anndata_paths(const h5::Object& home, const h5::Object& matrix) {
  const std::string path = std::filesystem::path(matrix.path()).lexically_relative(home.path());
  if (path.starts_with("obsm/") || path.starts_with("obsp/")) return {{index_of(home, "obs")}, {}, ""};
  if (path.starts_with("varm/") || path.starts_with("varp/")) return {{index_of(home, "var")}, {}, ""};
  if (path != "X" && path != "raw/X" && !path.starts_with("layers/")) return {};
  const std::string table = path == "raw/X" ? "raw/var" : "var";
  const std::filesystem::path folder = std::filesystem::path(home.path()) / table;
  return {{index_of(home, "obs")},
          {index_of(home, table), folder / "gene_ids", folder / "gene_symbols"},
          folder / "feature_types"};
}

}  // namespace

std::optional<h5::Object> enclosing_anndata(const h5::Object& root, const h5::Object& matrix) {
  for (std::filesystem::path path = matrix.path(); path.has_relative_path();) {
    const h5::Object group = root.at(path = path.parent_path());
    const bool is_raw = path.filename() == "raw";
    if (!is_raw && (group.text_attribute("encoding-type") == "anndata" || (group.has("obs") && group.has("var"))))
      return group;
  }
  return std::nullopt;
}

NamePaths name_paths(const h5::Object& root, const h5::Object& matrix) {
  const std::string& path = matrix.path();
  if (is_tenx(matrix))
    return {{path + "/barcodes"},
            {path + "/features/name", path + "/gene_names", path + "/features/id", path + "/genes"},
            path + "/features/feature_type"};
  if (matrix.has("axis0")) return {{path + "/axis1"}, {}, ""};
  if (const auto home = enclosing_anndata(root, matrix)) return anndata_paths(*home, matrix);
  const bool is_main = path == "/X" || path == "/matrix" || path.starts_with("/layers/");
  NamePaths paths{{"names/points"}, {"names/features"}, "names/feature_types"};
  if (root.has("col_attrs"))
    paths = {{"col_attrs/CellID", "col_attrs/obs_names", "col_attrs/cell_names"},
             {"row_attrs/Gene", "row_attrs/var_names", "row_attrs/gene_names", "row_attrs/Accession",
              "row_attrs/gene_ids"},
             "row_attrs/feature_types"};
  return is_main ? paths : NamePaths{paths.points, {}, ""};
}

std::vector<Names> read_names(const h5::Object& root, const std::vector<std::string>& paths, Index count,
                              std::vector<std::string>& warnings, std::size_t most) {
  std::vector<Names> found;
  for (const std::string& path : paths) {
    const auto object = found.size() < most && !path.empty() ? root.find(path) : std::nullopt;
    const auto length = object ? vector_length(*object) : std::nullopt;
    if (!length || (object->is_dataset() && object->type_name() != "string" &&
                    object->type_name().find("int") == std::string::npos))
      continue;
    if (*length != count) {
      warnings.push_back(
          fmt::format("{} has {} names where {} are needed, so they are not used", object->name(), *length, count));
    } else if (Names names = read_as_text(*object); !are_mere_numbers(names)) {
      found.push_back(std::move(names));
    }
  }
  return found;
}

Names read_as_text(const h5::Object& vector) {
  if (vector.type_name() == "string") return vector.read_strings();
  Names names;
  if (vector.type_name().starts_with("float")) {
    for (const double value : vector.read<double>()) names.push_back(fmt::format("{}", value));
    return names;
  }
  const Truth coded = read_truth(vector);
  for (const Id code : coded.classes) names.push_back(code < 0 ? "" : coded.names[code]);
  return names;
}

bool are_mere_numbers(const Names& names) {
  return std::ranges::all_of(names,
                             [&](const std::string& name) { return name == std::to_string(&name - names.data()); });
}

}  // namespace ensc
