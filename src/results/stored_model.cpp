#include "results/stored_model.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/model.hpp"

namespace ensc {
namespace {

Matrix finite(const ResultStore& result, const std::string& path) {
  Matrix values = result.values(path);
  if (!values.allFinite()) result.malformed(path + " is not finite");
  return values;
}

template <class T>
std::vector<T> list_of(const ResultStore& result, const std::string& path) {
  const Matrix values =
      std::is_same_v<T, double> ? result.values(path) : finite(result, path).cwiseMax(-2e9).cwiseMin(2e9).eval();
  return {values.data(), values.data() + values.size()};
}

FeaturePreparation read_preparation(const ResultStore& result, Index features) {
  FeaturePreparation prepared;
  if (result.text("transform").empty()) return prepared;  // format 1
  const auto* transform = std::ranges::find(kTransformNames, result.text("transform"));
  if (transform == kTransformNames.end()) result.malformed("its transform is unknown");
  prepared.options = {static_cast<Transform>(transform - kTransformNames.begin()),
                      static_cast<int>(result.number("top_features")), static_cast<int>(result.number("smooth")),
                      result.text("missing") == "skip" ? Missing::skip : Missing::refuse};
  if (result.has("preprocessing/features")) prepared.kept = list_of<Id>(result, "preprocessing/features");
  if (result.has("preprocessing/offsets")) prepared.offsets = finite(result, "preprocessing/offsets").reshaped();
  if (result.has("preprocessing/factors")) prepared.factors = finite(result, "preprocessing/factors").reshaped();
  if (prepared.options.transform == Transform::log_counts) prepared.total = result.number("count_total");
  const Transform kind = prepared.options.transform;
  prepared.unit_rows = kind == Transform::tfidf && !result.numbers("/", "unit_rows").empty();
  if (prepared.factors.size() != (kind == Transform::tfidf || kind == Transform::standardize ? features : 0) ||
      prepared.offsets.size() != (kind == Transform::standardize ? features : 0) ||
      std::ranges::adjacent_find(prepared.kept, std::greater_equal()) != prepared.kept.end() ||
      (!prepared.kept.empty() && (prepared.kept.front() < 0 || prepared.kept.back() >= features)))
    result.malformed("its transform has the wrong shape");
  return prepared;
}

Subspaces read_subspaces(const ResultStore& result) {
  if (!result.has("subspaces")) refuse("{} holds no clusters; give a result of `ensc cluster`", result.name());
  Subspaces subspaces{list_of<Id>(result, "subspaces/dimensions"), finite(result, "subspaces/bases")};
  const auto& dimensions = subspaces.dimensions;
  if (dimensions.empty() || std::ranges::min(dimensions) < 0 ||
      std::reduce(dimensions.begin(), dimensions.end(), Index{0}) != subspaces.bases.rows() ||
      subspaces.bases.cols() != read_preprocessing(result).dimension()) {
    result.malformed("its subspaces have the wrong shape");
  }
  return subspaces;
}

}  // namespace

void ResultStore::malformed(std::string_view fault) const {
  refuse("the result {} is damaged: {}; make it again", name(), fault);
}

double ResultStore::number(const char* attribute, const std::string& path) const {
  const std::vector<double> found = numbers(path, attribute);
  if (found.size() != 1) malformed(fmt::format("it lacks the attribute {}", attribute));
  return found[0];
}

Preprocessing read_preprocessing(const ResultStore& result) {
  if (result.numbers("/", "features").empty()) {
    refuse("{} comes from `ensc {}`; give a result of `ensc cluster` or `ensc solve`", result.name(),
           result.text("command"));
  }
  Preprocessing preprocessing;
  preprocessing.features = static_cast<Index>(result.number("features"));
  preprocessing.prepared = read_preparation(result, preprocessing.features);
  if (result.number("reduce") > 0) {
    preprocessing.projection = finite(result, "preprocessing/projection");
    if (preprocessing.projection.rows() != preprocessing.kept_features())
      result.malformed("its projection has the wrong shape");
  }
  if (result.number("affine") > 0) {
    const Index width = preprocessing.dimension();
    preprocessing.mean = finite(result, "preprocessing/mean").reshaped();
    preprocessing.radius = result.number("radius", "preprocessing");
    if (preprocessing.mean.size() != width || !(preprocessing.radius > 0))
      result.malformed("its mean or radius is wrong");
  }
  if (result.has("names/features")) {
    preprocessing.feature_names = result.strings("names/features");
    if (std::ssize(preprocessing.feature_names) != preprocessing.features)
      result.malformed("it names too few or too many features");
  }
  return preprocessing;
}

Model read_model(const ResultStore& result) {
  Model model;
  model.lambda = result.number("lambda");
  model.nonzeros = static_cast<int>(result.number("nonzeros"));
  model.solver.first_active = static_cast<int>(result.number("first_active"));
  model.solver.active_limit = static_cast<int>(result.number("active_limit"));
  model.method = result.text("method") == "omp" ? Method::omp : Method::elastic_net;
  if (!result.numbers("/", "alpha").empty()) model.alpha = result.number("alpha");
  if (!result.numbers("/", "gamma").empty()) model.gamma = result.number("gamma");
  return model;
}

FittedModel read_fitted_model(const ResultStore& result) {
  FittedModel fitted;
  fitted.subspaces = read_subspaces(result);
  fitted.preprocessing = read_preprocessing(result);
  fitted.model = read_model(result);
  if (result.number("format_version") == 1) {
    const auto own = list_of<double>(result, "points/distance");
    const auto other = list_of<double>(result, "points/next_distance");
    constexpr double rounding = 1e-6;  // of a distance near zero
    if (other.size() != own.size()) result.malformed("its distances differ in number");
    Index nearest = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      fitted.points += std::isnan(own[i]) ? 0 : 1;
      nearest += own[i] + rounding < other[i] || (!std::isnan(own[i]) && std::isnan(other[i])) ? 1 : 0;
    }
    fitted.share_nearest = static_cast<double>(nearest) / static_cast<double>(fitted.points);
    return fitted;
  }
  fitted.exemplars = result.rows("exemplars/points");
  const auto& labels = fitted.exemplar_labels = list_of<Id>(result, "exemplars/labels");
  fitted.exemplar_confidence = list_of<float>(result, "exemplars/confidence");
  if (labels.empty() || labels.size() != fitted.exemplar_confidence.size() ||
      std::ssize(labels) != fitted.exemplars->points() || std::ranges::min(labels) < 0 ||
      std::ranges::max(labels) >= std::ssize(fitted.subspaces.dimensions) ||
      fitted.exemplars->features() != fitted.preprocessing.dimension())
    result.malformed("its exemplars have the wrong shape or labels");
  return fitted;
}

}  // namespace ensc
