#include "io/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/catalog.hpp"
#include "io/truth_reader.hpp"

namespace ensc {
namespace {

std::vector<std::string> feature_name_paths(const h5::Object& root, const h5::Object& matrix) {
  const std::string& path = matrix.path();
  if (is_tenx(matrix))
    return {path + "/features/name", path + "/gene_names", path + "/features/id", path + "/genes"};
  const bool is_main = path == "/X" || path == "/matrix" || path.starts_with("/layers/");
  if (is_main && root.has("row_attrs"))
    return {"row_attrs/Gene", "row_attrs/var_names", "row_attrs/gene_names", "row_attrs/Accession",
            "row_attrs/gene_ids"};
  if (is_main && root.has("names")) return {"names/features"};
  const auto table = is_main ? root.find("var") : path == "/raw/X" ? root.find("raw/var") : std::nullopt;
  if (!table || !table->is_group()) return {};
  const std::string index = table->text_attribute("_index");
  const std::string folder = table->path() + "/";
  return {folder + (index.empty() ? "_index" : index), folder + "gene_ids", folder + "gene_symbols"};
}

std::vector<std::string> point_name_paths(const h5::Object& root, const h5::Object& matrix) {
  if (is_tenx(matrix)) return {matrix.path() + "/barcodes"};
  if (matrix.has("axis1")) return {matrix.path() + "/axis1"};
  if (root.has("col_attrs")) return {"col_attrs/CellID", "col_attrs/obs_names", "col_attrs/cell_names"};
  const std::string index = root.has("obs") ? root.at("obs").text_attribute("_index") : "";
  return {"names/points", "obs/" + (index.empty() ? "_index" : index)};
}

/// Empty unless the object is a vector of `count` names.
Names read_names(const std::optional<h5::Object>& object, Index count) {
  if (!object || vector_length(*object) != count) return {};
  if (object->is_dataset() && object->type_name() != "string" && !object->type_name().starts_with("int")) return {};
  const Names names = read_as_text(*object);
  return are_mere_numbers(names) ? Names() : names;
}

}  // namespace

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

Names read_point_names(const h5::Object& root, const h5::Object& matrix, Index count) {
  for (const std::string& path : point_name_paths(root, matrix)) {
    if (Names names = read_names(root.find(path), count); !names.empty()) return names;
  }
  return {};
}

std::vector<Names> read_feature_names(const h5::Object& root, const h5::Object& matrix, Index count) {
  std::vector<Names> ways;
  for (const std::string& path : feature_name_paths(root, matrix)) {
    if (Names names = read_names(root.find(path), count); !names.empty()) ways.push_back(std::move(names));
  }
  return ways;
}

}  // namespace ensc
