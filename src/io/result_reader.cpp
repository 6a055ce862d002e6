#include "io/result_reader.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "comm/partition.hpp"
#include "core/slacks.hpp"
#include "io/result_file.hpp"
#include "io/sources.hpp"

namespace ensc {

ResultReader::ResultReader(const std::string& file) : root_(h5::Object::open_file(file)) {
  if (!is_result(root_))
    refuse("{} is not a result of ensc; give the file that `ensc cluster` or `ensc solve` wrote", file);
  if (const double version = number(root_, "format_version"); version > kResultFormat) {
    refuse("{} has result format {}, but this ensc reads up to {}; use a newer ensc", file, version, kResultFormat);
  }
}

void ResultReader::malformed(std::string_view fault) const {
  refuse("the result {} is damaged: {}; make it again", root_.file(), fault);
}

double ResultReader::number(const h5::Object& holder, const char* name) const {
  const std::vector<double> values = holder.number_attribute(name);
  if (values.size() != 1) malformed(fmt::format("it lacks the attribute {}", name));
  return values[0];
}

Matrix ResultReader::matrix(const std::string& path) const {
  const h5::Object dataset = root_.at(path);
  const std::vector<double> values = dataset.read<double>();
  const auto rows = static_cast<Index>(values.empty() || dataset.shape().empty() ? 1 : dataset.shape()[0]);
  const Eigen::Map<const Matrix> view(values.data(), rows, std::ssize(values) / rows);
  if (!view.allFinite()) malformed(path + " is not finite");
  return view;
}

void ResultReader::complete(InputRequest& request) const {
  const std::string dataset = root_.text_attribute("dataset");
  if (request.dataset.empty() && h5::Object::open_file(request.file).find(dataset)) request.dataset = dataset;
  if (request.points.empty()) request.points = root_.text_attribute("points");
}

Preprocessing ResultReader::preprocessing() const {
  if (!root_.has_attribute("features")) {
    refuse("{} comes from `ensc {}`; give a result of `ensc cluster` or `ensc solve`", root_.file(),
           root_.text_attribute("command"));
  }
  Preprocessing preprocessing;
  preprocessing.features = static_cast<Index>(number(root_, "features"));
  if (number(root_, "reduce") > 0) {
    preprocessing.projection = matrix("preprocessing/projection");
    if (preprocessing.projection.rows() != preprocessing.features) malformed("its projection has the wrong shape");
  }
  if (number(root_, "affine") > 0) {
    const Index width = preprocessing.dimension();
    preprocessing.mean = matrix("preprocessing/mean").reshaped();
    preprocessing.radius = number(root_.at("preprocessing"), "radius");
    if (preprocessing.mean.size() != width || !(preprocessing.radius > 0)) malformed("its mean or radius is wrong");
  }
  if (has("names/features")) {
    preprocessing.feature_names = root_.at("names/features").read_strings();
    if (std::ssize(preprocessing.feature_names) != preprocessing.features)
      malformed("it names too few or too many features");
  }
  return preprocessing;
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
  result.preprocessing = preprocessing();
  result.targets = result.atoms = root_.at("coefficients/indptr").size() - 1;
  if (result.targets < 1) malformed("it has no coefficients");
  const Range mine = Partition(comm, result.targets).mine();
  result.first = mine.begin;
  result.rows = sparse_rows("coefficients", result.targets, mine);
  result.nonzeros = root_.at("coefficients/data").size();
  const auto read = [&]<class T>(const char* name, std::vector<T>& values) {
    values = root_.at("points").at(name).read<T>(mine.begin, mine.size());
  };
  read("gamma", result.gamma);
  read("violation", result.violation);
  read("residual", result.residual);
  read("rounds", result.rounds);
  read("same_as", result.same_as);
  result.worst_violation = number(root_, "worst_violation");
  result.search = root_.text_attribute("search") == "local" ? Search::local : Search::exact;
  result.converged = result.search == Search::exact && result.worst_violation <= slack::kExact;
  result.input_identity = input_identity().value_or(0);
  result.model = model();
  return result;
}

std::optional<std::uint64_t> ResultReader::input_identity() const {
  if (!root_.has_attribute("input_identity")) return std::nullopt;
  return std::strtoull(root_.text_attribute("input_identity").c_str(), nullptr, 16);
}

Model ResultReader::model() const {
  Model model;
  model.lambda = number(root_, "lambda");
  model.nonzeros = static_cast<int>(number(root_, "nonzeros"));
  model.solver.first_active = static_cast<int>(number(root_, "first_active"));
  model.solver.active_limit = static_cast<int>(number(root_, "active_limit"));
  model.method = root_.text_attribute("method") == "omp" ? Method::omp : Method::elastic_net;
  if (root_.has_attribute("alpha")) model.alpha = number(root_, "alpha");
  if (root_.has_attribute("gamma")) model.gamma = number(root_, "gamma");
  return model;
}

FittedModel ResultReader::fitted_model() const {
  FittedModel fitted;
  fitted.subspaces = subspaces();
  fitted.preprocessing = preprocessing();
  fitted.model = model();
  if (number(root_, "format_version") == 1) {
    const auto own = root_.at("points/distance").read<double>();
    const auto other = root_.at("points/next_distance").read<double>(0, std::ssize(own));
    constexpr double rounding = 1e-6;  // of a distance near zero
    Index nearest = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      fitted.points += std::isnan(own[i]) ? 0 : 1;
      nearest += own[i] + rounding < other[i] || (!std::isnan(own[i]) && std::isnan(other[i])) ? 1 : 0;
    }
    fitted.share_nearest = static_cast<double>(nearest) / static_cast<double>(fitted.points);
    return fitted;
  }
  fitted.exemplars = stored_source(as_matrix(root_.at("exemplars/points")), Axis::rows);
  const auto& labels = fitted.exemplar_labels = root_.at("exemplars/labels").read<Id>();
  fitted.exemplar_confidence = root_.at("exemplars/confidence").read<float>(0, std::ssize(labels));
  if (labels.empty() || std::ssize(labels) != fitted.exemplars->points() || std::ranges::min(labels) < 0 ||
      std::ranges::max(labels) >= std::ssize(fitted.subspaces.dimensions) ||
      fitted.exemplars->features() != fitted.preprocessing.dimension())
    malformed("its exemplars have the wrong shape or labels");
  return fitted;
}

Subspaces ResultReader::subspaces() const {
  if (!has("subspaces")) refuse("{} holds no clusters; give a result of `ensc cluster`", root_.file());
  Subspaces subspaces{root_.at("subspaces/dimensions").read<Id>(), matrix("subspaces/bases")};
  const auto& dimensions = subspaces.dimensions;
  if (dimensions.empty() || std::ranges::min(dimensions) < 0 ||
      std::reduce(dimensions.begin(), dimensions.end(), Index{0}) != subspaces.bases.rows() ||
      subspaces.bases.cols() != preprocessing().dimension()) {
    malformed("its subspaces have the wrong shape");
  }
  return subspaces;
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
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* out) -> herr_t {
    static_cast<decltype(found)*>(out)->emplace_back(name, "");
    return 0;
  };
  H5Aiterate2(root_.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &found);
  for (auto& [name, value] : found)
    value = fmt::format("{}{:.10g}", root_.text_attribute(name.c_str()),
                        fmt::join(root_.number_attribute(name.c_str()), " "));
  return found;
}

}  // namespace ensc
