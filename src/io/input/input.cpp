#include "io/input/input.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "base/fail.hpp"
#include "io/formats/columns.hpp"
#include "io/hdf5/array.hpp"
#include "io/input/catalog.hpp"
#include "io/input/feature_types.hpp"
#include "io/input/known_labels.hpp"
#include "io/input/shards.hpp"
#include "io/input/sources.hpp"
#include "parallel/memory.hpp"
#include "points/source/in_memory.hpp"
#include "points/source/survey.hpp"

namespace ensc {
namespace {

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
  const auto truth = request.truth.empty() ? std::nullopt : root.find(request.truth);  // a map of labels is no data
  std::erase_if(matrices, [&](const h5::Object& matrix) {
    return truth && matrix.is_dataset() && truth->address() == matrix.address();
  });
  if (!request.cube.empty() && matrices.size() > 1)
    std::erase_if(matrices, [](const h5::Object& matrix) { return matrix.shape().size() != 3; });
  if (matrices.empty()) refuse("{} holds no numeric matrix; save the points as one, named X", root.file());
  if (matrices.size() > 1)
    refuse("{} holds several matrices: {}; choose one with --dataset", root.file(), some_paths(matrices));
  return matrices[0];
}

/// Why rows cannot be assumed, or nothing.
std::string doubt_about_rows(const h5::Object& root, const StoredMatrix& matrix, const InputRequest& request) {
  if (std::string doubt = format_of(matrix.object).doubt(); !doubt.empty()) return doubt;
  const Reading by_rows = reading_of(matrix, Axis::rows);
  if (by_rows.points * (1 + std::ssize(request.more_files)) <= by_rows.features)
    return "the matrix is not taller than it is wide";
  const Index columns = reading_of(matrix, Axis::columns).points;
  for (const h5::Object& sibling : root.at(std::filesystem::path(matrix.object.path()).parent_path()).members()) {
    if (columns > 1 && vector_length(sibling) == columns && sibling.path() != matrix.object.path() &&
        !is_barred(root, sibling, request))
      return fmt::format("the vector {} matches only its columns", sibling.path());
  }
  return "";
}

AxisChoice choose_axis(const h5::Object& root, const StoredMatrix& matrix, const InputRequest& request,
                       std::optional<Index> labels) {
  if (!request.points.empty()) return {request.points == "rows" ? Axis::rows : Axis::columns, "as asked"};
  if (const auto usual = format_of(matrix.object).convention(matrix.object)) return *usual;
  if (!request.usual_points.empty())
    return {request.usual_points == "rows" ? Axis::rows : Axis::columns, "as in the first file"};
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
        "or --points columns for {} points of {} features{}",
        matrix.object.name(), matrix.describe(), doubt, by_rows.points, by_rows.features, by_columns.points,
        by_columns.features,
        matrix.shape.size() == 3 ? ". If its pixels are the points, give --cube bands-last or --cube bands-first"
                                 : "");
  }
  return {Axis::rows, "as in NumPy"};
}

/// How a cube's bands lie, if the matrix is to be read as one.
std::optional<AxisChoice> choose_cube(const StoredMatrix& matrix, const InputRequest& request,
                                      const std::optional<KnownLabels>& labels) {
  const h5::Shape& shape = matrix.shape;
  const bool has_map = labels && labels->shape().size() == 2;
  const auto matches = [&](Index first) {
    return has_map && shape.size() == 3 && labels->shape() == h5::Shape{shape[first], shape[first + 1]};
  };
  const auto named = [](const std::string& cube, const char* reason) {
    return AxisChoice{cube == "bands-last" ? Axis::rows : Axis::columns, reason};
  };
  std::optional<AxisChoice> choice;
  if (!request.cube.empty()) {
    if (shape.size() != 3)
      refuse("--cube needs a 3-D dataset, but {} is {}", matrix.object.name(), matrix.describe());
    choice = named(request.cube, "as asked");
  } else if (request.points.empty() && matches(0) != matches(1)) {
    choice = {matches(0) ? Axis::rows : Axis::columns, "to match --truth"};
  } else if (request.points.empty() && shape.size() == 3 && !request.usual_cube.empty()) {
    choice = named(request.usual_cube, "as for the model");
  }
  if (has_map && !(choice && matches(choice->axis == Axis::rows ? 0 : 1))) {
    refuse(
        "the labels {} are a map of {}, which does not tell the pixels of {} ({}); give one label per point, or "
        "--cube bands-last or bands-first for a cube that it fits",
        request.truth, fmt::join(labels->shape(), " x "), matrix.object.name(), matrix.describe());
  }
  if (choice && !request.more_files.empty()) refuse("a cube must be one file; cluster one, and predict the others");
  return choice;
}

/// Gives the source its features' names, and the input the way to those of its points.
void name_axes(const StoredMatrix& matrix, Axis axis, Input& input) {
  const h5::Object root = matrix.object.root();
  const Format& format = format_of(matrix.object);
  NamePaths paths = format.name_paths(matrix.object);
  if (const auto usual = format.convention(matrix.object); usual && usual->axis != axis && !matrix.is_cube)
    paths = {paths.features, paths.points, ""};
  std::vector<Names> namings = read_names(root, paths.features, input.source->features(), input.warnings);
  if (!are_mere_numbers(matrix.column_titles)) namings = {matrix.column_titles};
  const auto types = read_names(root, {paths.feature_types}, input.source->features(), input.warnings);
  keep_one_feature_type(types.empty() ? Names() : types[0], namings, input);
  if (!namings.empty()) {
    input.source->feature_names = namings[0];
    input.source->other_feature_names.assign(namings.begin() + 1, namings.end());
  }
  input.read_point_names = [root, paths, count = input.source->points()](std::vector<std::string>& warnings) {
    auto found = read_names(root, paths.points, count, warnings, 1);
    return found.empty() ? Names() : std::move(found[0]);
  };
}

}  // namespace

Input open_one_input(const InputRequest& request) {
  const auto root = h5::Object::open_file(request.file, request.opened);
  const h5::Object object = choose_matrix(root, request);
  Input input;
  InputRequest& used = input.used = request;
  used.dataset = object.path();
  if (request.one_vector_is_a_point && object.is_numeric() && vector_length(object) == request.features) {
    const std::vector<double> values = read_array(object);
    input.source = source_of(Matrix(Eigen::Map<const Matrix>(values.data(), 1, request.features)), object.name());
    input.description = fmt::format("{}: one vector of {} features", object.name(), request.features);
    return input;
  }

  StoredMatrix matrix = format_of(object).matrix(object, request.truth);
  if (matrix.table && (request.points == "columns" || !request.cube.empty()))
    refuse("the points of the table {} are its rows; leave out --points and --cube", object.name());
  input.truth = std::exchange(matrix.labels, std::nullopt);
  std::optional<KnownLabels> labels;
  if (!request.truth.empty() && !input.truth) labels.emplace(root, request.truth);
  const bool counts_points = labels && (labels->is_in_input() || request.more_files.empty());
  const std::optional<AxisChoice> cube = choose_cube(matrix, request, labels);
  matrix.is_cube = cube.has_value();
  const auto [axis, reason] =
      cube ? *cube
           : choose_axis(root, matrix, request,
                         counts_points ? std::optional(h5::count_of(labels->shape())) : std::nullopt);
  used.points = cube ? "pixels" : axis == Axis::rows ? "rows" : "columns";
  used.cube = !cube ? "" : axis == Axis::rows ? "bands-last" : "bands-first";

  input.source = stored_source(matrix, axis, {true, 0, request.imagery});
  const Index count = input.source->points();
  input.description = fmt::format("{} ({}): {} points of {} features; the points are its {}{}{}, {}", object.name(),
                                  matrix.describe(), count, input.source->features(), used.points, cube ? ", " : "",
                                  used.cube, reason);
  name_axes(matrix, axis, input);
  if (counts_points)
    input.truth = labels->read(count, fmt::format("{} has {} points in its {}", object.path(), count, used.points));
  return input;
}

Input open_input(const InputRequest& request) {
  Input input = request.more_files.empty() ? open_one_input(request) : open_shards(request);
  if (!request.ignored_label.empty() && input.truth && !ignore_label(*input.truth, request.ignored_label))
    input.description += fmt::format("; no point has the label {} that is to be ignored", request.ignored_label);
  return input;
}

Input open_input(const Communicator& comm, const InputRequest& request) {
  Input input;
  comm.together([&] {
    input = open_input(request);
    if (comm.is_root()) input.source->point_names = input.read_point_names(input.warnings);
  });
  comm.note("reading " + input.description);
  for (const std::string& warning : input.warnings) comm.warn(Note::Topic::unused_input, warning);
  // A result stores each name at the length of the longest.
  Index longest = 0;
  for (const std::string& name : input.source->point_names) longest = std::max(longest, std::ssize(name));
  require_memory(comm, {0, real(longest) * real(input.source->points()) / comm.node_size()},
                 "shorten the longest name of a point");
  if (comm.nodes() > 1 && !comm.agree_on(request.opened.mark())) {
    comm.note("the nodes seem to have their own copies of the files, so each reads all of its own to compare them");
    require_same_on_nodes(comm, *input.source);
  }
  return input;
}

Listing list_input(const std::string& file) {
  const Catalog catalog = list_contents(h5::Object::open_file(file));
  Listing listing;
  for (const h5::Object& matrix : catalog.matrices) {
    try {
      listing.matrices.push_back(
          fmt::format("{}  {}", matrix.path(), format_of(matrix).matrix(matrix, "").describe()));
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
