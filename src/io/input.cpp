#include "io/input.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/sources.hpp"
#include "io/array.hpp"
#include "io/names.hpp"
#include "io/sniff.hpp"
#include "io/sources.hpp"
#include "io/truth_reader.hpp"

namespace ensc {
namespace {

std::string some_paths(const std::vector<h5::Object>& objects) {
  constexpr std::size_t most = 12;
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < std::min(objects.size(), most); ++i) paths.push_back(objects[i].path());
  if (objects.size() > most) paths.push_back(fmt::format("{} more", objects.size() - most));
  return objects.empty() ? "none" : fmt::format("{}", fmt::join(paths, ", "));
}

bool is_barred(const h5::Object& root, const h5::Object& object, const InputRequest& request) {
  const auto barred = request.other_than.empty() ? std::nullopt : root.find(request.other_than);
  return barred && barred->address() == object.address();
}

h5::Object choose_matrix(const h5::Object& root, const InputRequest& request) {
  const std::string& asked = request.dataset;
  if (!asked.empty()) {
    if (const auto found = root.find(asked)) return *found;
    refuse("{} has no dataset {}; its matrices are: {}", root.file(), asked,
           some_paths(list_contents(root).matrices));
  }
  for (const char* usual : {"X", "matrix"}) {
    if (const auto found = root.find(usual); found && !is_barred(root, *found, request)) return *found;
  }
  auto matrices = list_contents(root).matrices;
  std::erase_if(matrices, [&](const h5::Object& matrix) { return is_barred(root, matrix, request); });
  if (matrices.empty()) refuse("{} holds no numeric matrix; save the points as one, named X", root.file());
  if (matrices.size() > 1)
    refuse("{} holds several matrices: {}; choose one with --dataset", root.file(), some_paths(matrices));
  return matrices[0];
}

struct AxisChoice {
  Axis axis;
  std::string reason;
};

std::optional<AxisChoice> convention(const h5::Object& root, const StoredMatrix& matrix) {
  const std::string& path = matrix.object.path();
  if (matrix.object.text_attribute("ensc_points") == "rows") return {{Axis::rows, "as ensc generate writes them"}};
  if (is_tenx(matrix.object)) return {{Axis::columns, "as in all 10x files"}};
  if (root.has("col_attrs") && root.has("row_attrs")) {
    return {
        {path == "/matrix" || path.starts_with("/layers/") ? Axis::columns : Axis::rows, "as in all loom files"}};
  }
  const bool anndata = root.text_attribute("encoding-type") == "anndata" || (root.has("obs") && root.has("var")) ||
                       (root.file().ends_with(".h5ad") && matrix.object.has_attribute("encoding-type"));
  if (anndata && !path.starts_with("/uns/")) return {{Axis::rows, "as in all AnnData files"}};
  return std::nullopt;
}

/// Why rows cannot be assumed, or nothing.
std::string doubt_about_rows(const h5::Object& root, const StoredMatrix& matrix, const InputRequest& request) {
  const FileKind kind = sniff(root.file());
  if (kind == FileKind::matlab || matrix.object.has_attribute("MATLAB_class"))
    return "MATLAB files hold them either way, and appear transposed";
  if (kind == FileKind::julia) return "Julia files hold them either way, and appear transposed";
  const Reading by_rows = reading_of(matrix, Axis::rows);
  if (by_rows.points <= by_rows.features) return "the matrix is not taller than it is wide";
  const Index columns = reading_of(matrix, Axis::columns).points;
  for (const h5::Object& sibling : root.at(std::filesystem::path(matrix.object.path()).parent_path()).members()) {
    if (columns > 1 && vector_length(sibling) == columns && !is_barred(root, sibling, request))
      return fmt::format("the vector {} matches only its columns", sibling.path());
  }
  return "";
}

AxisChoice choose_axis(const h5::Object& root, const StoredMatrix& matrix, const InputRequest& request,
                       std::optional<Index> labels) {
  if (!request.points.empty()) return {request.points == "rows" ? Axis::rows : Axis::columns, "as asked"};
  if (const auto usual = convention(root, matrix)) return *usual;
  const Reading by_rows = reading_of(matrix, Axis::rows);
  const Reading by_columns = reading_of(matrix, Axis::columns);
  if (labels && (*labels == by_rows.points) != (*labels == by_columns.points))
    return {*labels == by_rows.points ? Axis::rows : Axis::columns, "to match --truth"};
  if (request.features > 0 && (request.features == by_rows.features) != (request.features == by_columns.features)) {
    return {request.features == by_rows.features ? Axis::rows : Axis::columns, "to match the number of features"};
  }
  // Where neither axis can be right, the caller's message about the mismatch is the useful one.
  const bool hopeless = by_rows.points * std::min<Index>(by_rows.features, 1) == 0 ||
                        (labels && *labels != by_rows.points) ||
                        (request.features > 0 && request.features != by_rows.features);
  if (const std::string doubt = doubt_about_rows(root, matrix, request); !doubt.empty() && !hopeless) {
    refuse(
        "cannot tell which axis of {} ({}) holds the points: {}. Give --points rows for {} points of {} features, "
        "or --points columns for {} points of {} features",
        matrix.object.name(), matrix.describe(), doubt, by_rows.points, by_rows.features, by_columns.points,
        by_columns.features);
  }
  return {Axis::rows, "as in NumPy"};
}

}  // namespace

Input open_input(const InputRequest& request) {
  const auto root = h5::Object::open_file(request.file);
  const h5::Object object = choose_matrix(root, request);
  if (request.one_vector_is_a_point && object.is_numeric() && vector_length(object) == request.features) {
    const std::vector<double> values = read_array(object);
    return {source_of(Matrix(Eigen::Map<const Matrix>(values.data(), 1, request.features)), object.name()),
            {},
            {},
            object.path(),
            "rows",
            fmt::format("{}: one vector of {} features", object.name(), request.features)};
  }
  const StoredMatrix matrix = as_matrix(object);
  std::optional<h5::Object> labels;
  if (!request.truth.empty()) {
    labels = root.find(request.truth);
    if (!labels || !vector_length(*labels)) {
      refuse("{} has no label vector {}; its vectors are: {}", request.file, request.truth,
             some_paths(list_contents(root).vectors));
    }
  }
  const std::optional<Index> label_count = labels ? vector_length(*labels) : std::nullopt;
  const auto [axis, reason] = choose_axis(root, matrix, request, label_count);
  const Reading reading = reading_of(matrix, axis);
  Input input;
  input.dataset = object.path();
  input.points = axis == Axis::rows ? "rows" : "columns";
  if (labels && *label_count != reading.points) {
    refuse("{} has {} labels, but {} ({}) has {} points in its {}; give one label per point", labels->name(),
           *label_count, object.path(), matrix.describe(), reading.points, input.points);
  }
  input.source = stored_source(matrix, axis);
  input.feature_namings = read_feature_names(root, object, reading.features);
  if (!input.feature_namings.empty()) input.source->feature_names = input.feature_namings[0];
  if (labels) input.truth = read_truth(*labels);
  input.description = fmt::format("{} ({}): {} points of {} features; the points are its {}, {}", object.name(),
                                  matrix.describe(), reading.points, reading.features, input.points, reason);
  return input;
}

Listing list_input(const std::string& file) {
  const Catalog catalog = list_contents(h5::Object::open_file(file));
  Listing listing;
  for (const h5::Object& matrix : catalog.matrices) {
    try {
      listing.matrices.push_back(fmt::format("{}  {}", matrix.path(), as_matrix(matrix).describe()));
    } catch (const Error& error) {
      listing.matrices.push_back(fmt::format("{}  unusable: {}", matrix.path(), error.what()));
    }
  }
  for (const h5::Object& vector : catalog.vectors) {
    listing.vectors.push_back(fmt::format("{}  {} {}", vector.path(), *vector_length(vector),
                                          vector.has("codes")  ? "categorical"
                                          : vector.has("mask") ? "nullable"
                                                               : vector.type_name()));
  }
  return listing;
}

}  // namespace ensc
