#include "io/input/result_reader.hpp"

#include <fmt/ranges.h>

#include "io/input/sources.hpp"
#include "options/settings.hpp"
#include "parallel/partition.hpp"
#include "results/fields.hpp"
#include "results/result_file.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {

ResultReader::ResultReader(const std::string& file, const OpenedFiles& opened)
    : root_(h5::Object::open_file(file, opened)) {
  if (!is_result(root_))
    refuse("{} is not a result of ensc; give the file that `ensc cluster` or `ensc solve` wrote", file);
  if (const double version = number("format_version"); version > kResultFormat) {
    refuse("{} has result format {}, but this ensc reads up to {}; use a newer ensc", file, version, kResultFormat);
  }
}

Matrix ResultReader::values(const std::string& path) const {
  const h5::Object dataset = root_.at(path);
  const std::vector<double> values = dataset.read<double>();
  const auto rows = static_cast<Index>(values.empty() || dataset.shape().empty() ? 1 : dataset.shape()[0]);
  return Eigen::Map<const Matrix>(values.data(), rows, std::ssize(values) / rows);
}

std::unique_ptr<PointSource> ResultReader::rows(const std::string& path) const {
  return stored_source(Format().matrix(root_.at(path), ""), Axis::rows);
}

void ResultReader::lend_conventions(InputRequest& request) const {
  // Earlier formats come from versions that knew neither.
  const bool is_earlier = number("format_version") < 3;
  request.imagery = !is_earlier && numbers("/", "imagery_attributes") != std::vector{0.0};
  if (is_earlier) request.usual_feature_type = "all";
  if (root_.has_attribute("feature_type")) request.usual_feature_type = text("feature_type");
}

void ResultReader::complete(InputRequest& request) const {
  lend_conventions(request);
  const std::string dataset = root_.text_attribute("dataset");
  if (request.dataset.empty() && h5::Object::open_file(request.file).find(dataset)) request.dataset = dataset;
  if (!request.points.empty() || !request.cube.empty()) return;
  request.cube = text("cube");
  if (request.cube.empty()) request.points = text("points");
}

SparseRows ResultReader::sparse_rows(const std::string& path, Index size, Range rows) const {
  const h5::Object group = root_.at(path);
  const Range columns{0, size};
  SparseRows sparse;
  sparse.offsets = group.at("indptr").read<Index>(rows.begin, rows.size() + 1);
  const Index first = sparse.offsets[0];
  if (first < 0 || !std::ranges::is_sorted(sparse.offsets)) malformed(path + " has bad index pointers");
  for (Index& offset : sparse.offsets) offset -= first;
  sparse.indices = group.at("indices").read<Id>(first, sparse.offsets.back());
  sparse.values = group.at("data").read<double>(first, sparse.offsets.back());
  if (!std::ranges::all_of(sparse.indices, [&](Id index) { return columns.contains(index); }) ||
      !std::ranges::all_of(sparse.values, [](double value) { return std::isfinite(value); })) {
    malformed(path + " has bad indices or values");
  }
  return sparse;
}

Coefficients ResultReader::coefficients(const Communicator& comm) const {
  Coefficients result;
  result.preprocessing = read_preprocessing(*this);
  result.targets = result.atoms = root_.at("coefficients/indptr").size() - 1;
  if (result.targets < 1) malformed("it has no coefficients");
  const Range mine = Partition(comm, result.targets).mine();
  result.first = mine.begin;
  result.rows = sparse_rows("coefficients", result.targets, mine);
  result.nonzeros = root_.at("coefficients/data").size();
  const auto read = [&]<class T>(const char* path, std::vector<T>& values) {
    values = root_.at(path).read<T>(mine.begin, mine.size());
  };
  for_each_target_field(result, read);
  read("/points/same_as", result.same_as);
  SolveOptions options = read_solve_options(*this);
  result.command = text("command");
  result.settings = settings_in(table_of(options));
  result.model = options.model;
  result.search = options.search;
  result.worst_violation = number("worst_violation");
  result.converged = result.search == Search::exact && result.worst_violation <= slack::kExact;
  result.input_identity = input_identity().value_or(0);
  return result;
}

std::optional<std::uint64_t> ResultReader::input_identity() const {
  if (!root_.has_attribute("input_identity")) return std::nullopt;
  return std::strtoull(root_.text_attribute("input_identity").c_str(), nullptr, 16);
}

std::vector<Id> ResultReader::labels() const {
  std::vector<Id> labels = root_.at("labels").read<Id>();
  if (labels.empty() || std::ranges::min(labels) < -1 || std::ranges::max(labels) >= clusters())
    malformed("its labels are out of range");
  return labels;
}

std::optional<Truth> ResultReader::truth(Index points) const {
  if (!has("truth")) return std::nullopt;
  Truth truth{root_.at("truth/classes").read<Id>(0, points), root_.at("truth/names").read_strings()};
  if (std::ranges::max(truth.classes) >= std::ssize(truth.names)) malformed("its known labels are out of range");
  return truth;
}

std::vector<std::pair<std::string, std::string>> ResultReader::attributes() const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& name : root_.attribute_names())
    found.emplace_back(name, fmt::format("{}{:.10g}", root_.text_attribute(name.c_str()),
                                         fmt::join(root_.number_attribute(name.c_str()), " ")));
  return found;
}

}  // namespace ensc
