#include "results/stored_model.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "cluster/views/view_map.hpp"
#include "options/table.hpp"
#include "results/fields.hpp"
#include "results/format1.hpp"

namespace ensc {
namespace {

void read_field(const ResultStore& result, const char* path, std::vector<Id>& ids) { ids = result.list<Id>(path); }
void read_field(const ResultStore& result, const char* path, Vector& values) {
  values = result.finite(path).reshaped();
}
template <class T>
void read_field(const ResultStore& result, const char* path, MatrixOf<T>& values) {
  values = result.finite(path).cast<T>();
}
void read_field(const ResultStore& result, const char* path, std::vector<std::string>& names) {
  names = result.strings(path);
}

void check_shapes(const ResultStore& result, const SolveOptions& options, const Preprocessing& preprocessing) {
  const FeaturePreparation& prepared = preprocessing.prepared;
  const Index features = preprocessing.features;
  const Transform kind = prepared.options.transform;
  if (prepared.factors.size() != (kind == Transform::tfidf || kind == Transform::standardize ? features : 0) ||
      prepared.offsets.size() != (kind == Transform::standardize ? features : 0) ||
      std::ranges::adjacent_find(prepared.kept, std::greater_equal()) != prepared.kept.end() ||
      (!prepared.kept.empty() && (prepared.kept.front() < 0 || prepared.kept.back() >= features)))
    result.malformed("its transform has the wrong shape");
  if (preprocessing.projection.rows() != (options.reduce > 0 ? preprocessing.kept_features() : 0))
    result.malformed("its projection has the wrong shape");
  if (options.affine != (preprocessing.mean.size() > 0) ||
      (options.affine &&
       (preprocessing.mean.size() != preprocessing.dimension() - 1 || !(preprocessing.radius > 0))))
    result.malformed("its mean or radius is wrong");
  if (!preprocessing.feature_names.empty() && std::ssize(preprocessing.feature_names) != features)
    result.malformed("it names too few or too many features");
}

VotingView read_view(const ResultStore& result, const FittedModel& fitted) {
  VotingView view{{result.number("count_total", "view"), result.number("by_direction", "view") != 0, {}, {}, {}},
                  {},
                  result.number("share", "view"),
                  result.number("alpha", "view"),
                  result.number("lambda", "view")};
  for_each_view_field(view, [&](const char* path, auto& values) { read_field(result, path + 1, values); });
  const ViewMap& map = view.map;
  if (map.weights.size() != fitted.preprocessing.dimension() ||
      map.axes.rows() != mapped_features(map.weights.size()) || map.centre.size() != map.axes.cols() ||
      view.exemplars.cols() != map.axes.cols() || view.exemplars.rows() != fitted.exemplars->points() ||
      !(view.share >= 0 && view.share <= 1 && view.alpha > 1 && view.lambda > 0 && view.lambda <= 1))
    result.malformed("its view has the wrong shape or settings");
  return view;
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

Matrix ResultStore::finite(const std::string& path) const {
  Matrix all = values(path);
  if (!all.allFinite()) malformed(path + " is not finite");
  return all;
}

SolveOptions read_solve_options(const ResultStore& result) {
  if (result.numbers("/", "features").empty())
    refuse("{} comes from `ensc {}`; give a result of `ensc cluster` or `ensc solve`", result.name(),
           result.text("command"));
  SolveOptions options;
  for (const Option& option : table_of(options)) {
    const std::vector<double> number = result.numbers("/", option.name.c_str());
    const std::string text = number.empty() ? result.text(option.name.c_str()) : fmt::format("{}", number[0]);
    // An option that is newer than the result keeps its default.
    if (option.effect != Option::Effect::later_steps && !text.empty() && !option.member.set(text))
      result.malformed(fmt::format("its {} is {}", option.name, text));
  }
  return options;
}

Preprocessing read_preprocessing(const ResultStore& result) {
  const SolveOptions options = read_solve_options(result);
  Preprocessing preprocessing;
  preprocessing.features = static_cast<Index>(result.number("features"));
  for_each_preprocessing_field(preprocessing, [&](const char* path, auto& values) {
    if (result.has(path + 1)) read_field(result, path + 1, values);
  });
  FeaturePreparation& prepared = preprocessing.prepared;
  prepared.options = options.prepare;
  if (options.prepare.transform == Transform::log_counts) prepared.total = result.number("count_total");
  prepared.unit_rows = options.prepare.transform == Transform::tfidf && !result.numbers("/", "unit_rows").empty();
  if (options.affine) preprocessing.radius = result.number("radius", "preprocessing");
  check_shapes(result, options, preprocessing);
  return preprocessing;
}

FittedModel read_fitted_model(const ResultStore& result) {
  if (!result.has("subspaces")) refuse("{} holds no clusters; give a result of `ensc cluster`", result.name());
  FittedModel fitted;
  fitted.preprocessing = read_preprocessing(result);
  fitted.model = read_solve_options(result).model;
  fitted.subspaces = {result.list<Id>("subspaces/dimensions"), result.finite("subspaces/bases")};
  const auto& dimensions = fitted.subspaces.dimensions;
  if (dimensions.empty() || std::ranges::min(dimensions) < 0 ||
      std::reduce(dimensions.begin(), dimensions.end(), Index{0}) != fitted.subspaces.bases.rows() ||
      fitted.subspaces.bases.cols() != fitted.preprocessing.dimension())
    result.malformed("its subspaces have the wrong shape");
  if (result.number("format_version") == 1) {
    fitted.subspaces = format1::comparable_subspaces(result, fitted.subspaces);
    return fitted;
  }
  fitted.exemplars = result.rows("exemplars/points");
  const auto& labels = fitted.exemplar_labels = result.list<Id>("exemplars/labels");
  fitted.exemplar_confidence = result.list<float>("exemplars/confidence");
  if (labels.empty() || labels.size() != fitted.exemplar_confidence.size() ||
      std::ssize(labels) != fitted.exemplars->points() || std::ranges::min(labels) < 0 ||
      std::ranges::max(labels) >= std::ssize(dimensions) ||
      fitted.exemplars->features() != fitted.preprocessing.dimension())
    result.malformed("its exemplars have the wrong shape or labels");
  if (result.has("view")) fitted.view = read_view(result, fitted);

  return fitted;
}

}  // namespace ensc
