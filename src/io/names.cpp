#include "io/names.hpp"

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
  const auto table = is_main ? root.find("var") : path == "/raw/X" ? root.find("raw/var") : std::nullopt;
  if (!table || !table->is_group()) return {};
  const std::string index = table->text_attribute("_index");
  const std::string folder = table->path() + "/";
  return {folder + (index.empty() ? "_index" : index), folder + "gene_ids", folder + "gene_symbols"};
}

/// Empty unless the object is a vector of `count` names. pandas numbers whatever has none.
Names read_names(const std::optional<h5::Object>& object, Index count) {
  if (!object || vector_length(*object) != count || (object->is_dataset() && object->type_name() != "string"))
    return {};
  const Truth coded = read_truth(*object);
  Names names;
  bool numbered = true;
  for (const Id code : coded.classes) {
    names.push_back(code < 0 ? "" : coded.names[code]);
    numbered = numbered && names.back() == std::to_string(names.size() - 1);
  }
  return numbered ? Names() : names;
}

}  // namespace

std::vector<Names> read_feature_names(const h5::Object& root, const h5::Object& matrix, Index count) {
  std::vector<Names> ways;
  for (const std::string& path : feature_name_paths(root, matrix)) {
    if (Names names = read_names(root.find(path), count); !names.empty()) ways.push_back(std::move(names));
  }
  return ways;
}

}  // namespace ensc
