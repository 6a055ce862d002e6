#include "results/result_file.hpp"

#include "results/fields.hpp"

namespace ensc {
namespace {

template <class Item, class Get>
auto column_of(const std::vector<Item>& items, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, const Item&>>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(get, item));
  return column;
}

std::string method_of(const Candidate& candidate) {
  constexpr std::array names{"spectral", "communities", "fused", "subspaces", "separate"};
  return names.at(static_cast<std::size_t>(candidate.cutting));
}

Index as_number(bool flag) { return flag ? 1 : 0; }

void add_record(Layout& layout, const JobRecord& record) {
  layout.attributes("/", {{"format_version", kResultFormat},
                          {"ensc_version", ENSC_VERSION},
                          {"command", record.command},
                          {"input_identity", fmt::format("{:016x}", record.input_identity)}});
  layout.attributes("/", record.settings);
  if (layout.comm().total(std::ssize(record.point_names)) > 0) layout.whole("/names/points", record.point_names);
  if (record.feature_shape.size() > 1) layout.attributes("/", {{"image_shape", record.feature_shape}});

  const std::vector<Phase>& phases = record.phases;
  for (const Phase& phase : phases)
    layout.attributes("/",
                      {{"seconds_" + phase.name, std::ranges::max(column_of(phase.ranks, &PhaseCost::seconds))}});
  layout.whole("/phases/name", column_of(phases, &Phase::name));
  for (const auto& [name, member] : {std::pair{"seconds", &PhaseCost::seconds},
                                     {"waiting_seconds", &PhaseCost::waiting_seconds},
                                     {"messages", &PhaseCost::messages},
                                     {"bytes", &PhaseCost::bytes}}) {
    std::vector<double> table;
    for (const Phase& phase : phases) std::ranges::copy(column_of(phase.ranks, member), std::back_inserter(table));
    layout.whole(fmt::format("/phases/{}", name), std::move(table), std::ssize(phases[0].ranks));
  }
}

void add_self_expression(Layout& layout, const Coefficients& coefficients) {
  const Preprocessing& preprocessing = coefficients.preprocessing;
  const FeaturePreparation& prepared = preprocessing.prepared;
  layout.own<Index>("/points/same_as", coefficients.same_as);
  layout.attributes("/", {{"approximate", as_number(coefficients.search == Search::local)},
                          {"features", preprocessing.features}});
  for_each_preprocessing_field(preprocessing, [&](const char* path, const auto& values) {
    if (std::ssize(values) > 0) layout.whole(path, values);
  });
  if (prepared.options.transform == Transform::log_counts)
    layout.attributes("/", {{"count_total", prepared.total}});
  if (prepared.unit_rows) layout.attributes("/", {{"unit_rows", Index{1}}});
  if (preprocessing.mean.size() > 0) layout.attributes("/preprocessing", {{"radius", preprocessing.radius}});
}

void add_assignment(Layout& layout, const Assignment& assignment, const JobRecord& record) {
  layout.own_part("/labels", assignment.labels, std::ssize(assignment.distance));
  layout.own("/points/confidence", assignment.confidence);
  layout.own("/points/distance", assignment.distance);
  layout.own("/points/next_distance", assignment.next_distance);
  layout.attributes("/", {{"missing_points", assignment.missing_points}});
  if (record.grid_columns > 0) layout.whole("/map", assignment.labels, record.grid_columns);
}

void add_trust(Layout& layout, const Clustering& clustering) {
  std::vector<Id> levels;
  for (const Level& level : clustering.levels)
    levels.insert(levels.end(), level.labels.begin(), level.labels.end());
  layout.whole("/levels/labels", std::move(levels), std::ssize(clustering.labels));
  layout.whole("/levels/clusters", column_of(clustering.levels, &Level::clusters));
  layout.whole("/clusters/stability", clustering.cluster_stability);
  layout.attributes("/", {{"stability", clustering.stability},
                          {"verdict", std::string(name_of(clustering.verdict))},
                          {"verdict_reason", std::string(reason_for(clustering.verdict))}});
}

void add_model(Layout& layout, const Clustering& clustering) {
  const Exemplars& exemplars = clustering.exemplars;
  layout.whole("/exemplars/labels", exemplars.labels);
  layout.whole("/exemplars/confidence", exemplars.confidence);
  exemplars.dense.cols() > 0
      ? layout.whole("/exemplars/points", exemplars.dense)
      : layout.whole("/exemplars/points", exemplars.sparse, clustering.subspaces.bases.cols());
  layout.whole("/subspaces/dimensions", clustering.subspaces.dimensions);
  layout.whole("/subspaces/bases", clustering.subspaces.bases);
  const VotingView& view = clustering.view;
  if (view.exemplars.size() == 0) return;
  for_each_view_field(view, [&](const char* path, const auto& values) { layout.whole(path, values); });
  layout.attributes("/view", {{"count_total", view.map.count_total},
                              {"by_direction", as_number(view.map.by_direction)},
                              {"share", view.share},
                              {"alpha", view.alpha},
                              {"lambda", view.lambda}});
}

void add_choice(Layout& layout, const Clustering& clustering) {
  const std::vector<Candidate>& candidates = clustering.candidates;
  layout.whole("/candidates/alpha", column_of(candidates, &Candidate::alpha));
  layout.whole("/candidates/affinity",
               column_of(candidates, [](const Candidate& candidate) { return candidate.affinity.name(); }));
  layout.whole("/candidates/method", column_of(candidates, method_of));
  layout.whole("/candidates/view", column_of(candidates, &Candidate::view));
  layout.whole("/candidates/clusters", column_of(candidates, &Candidate::clusters));
  layout.whole("/candidates/eigenvectors", column_of(candidates, &Candidate::eigenvectors));
  layout.whole("/candidates/misfit", column_of(candidates, &Candidate::misfit));
  layout.whole("/candidates/score", column_of(candidates, &Candidate::score));
  layout.attributes("/candidates", {{"chosen", clustering.chosen}});
  if (clustering.counts.empty()) return;
  layout.whole("/cluster_counts/clusters", column_of(clustering.counts, &CountEvidence::clusters));
  layout.whole("/cluster_counts/score", column_of(clustering.counts, &CountEvidence::score));
  layout.whole("/cluster_counts/as_good", clustering.other_counts);
}

}  // namespace

Layout layout_of(const Communicator& comm, const Coefficients& coefficients) {
  Layout layout(comm);
  add_record(layout, coefficients);
  layout.own("/coefficients", coefficients.rows, coefficients.atoms);
  for_each_target_field(coefficients, [&](const char* path, const auto& values) { layout.own(path, values); });
  layout.attributes(
      "/", {{"worst_violation", coefficients.worst_violation}, {"converged", as_number(coefficients.converged)}});
  if (coefficients.command != "regress") add_self_expression(layout, coefficients);
  return layout;
}

Layout layout_of(const Communicator& comm, const Clustering& clustering) {
  Layout layout = layout_of(comm, clustering.coefficients);
  add_assignment(layout, clustering, clustering.coefficients);
  add_trust(layout, clustering);
  add_model(layout, clustering);
  add_choice(layout, clustering);
  layout.own("/affinity", clustering.affinity, clustering.coefficients.targets);
  layout.own("/embedding", clustering.embedding);
  layout.whole("/eigenvalues", clustering.eigenvalues);
  layout.whole("/spectrum", clustering.spectrum);
  layout.attributes("/", {{"eigenvectors_converged", as_number(clustering.converged)}});
  return layout;
}

Layout layout_of(const Communicator& comm, const Prediction& prediction) {
  Layout layout(comm);
  add_record(layout, prediction);
  add_assignment(layout, prediction, prediction);
  layout.attributes("/", {{"clusters", Index{prediction.clusters}},
                          {"unlike_points", prediction.unlike_points},
                          {"looks_unlike", as_number(prediction.looks_unlike)}});
  return layout;
}

void add_truth(Layout& layout, const Truth& truth, std::span<const Id> labels) {
  layout.whole("/truth/classes", truth.classes);
  layout.whole("/truth/names", truth.names);
  const Scores scores = layout.comm().is_root() ? score_labels(labels, truth.classes) : Scores();
  if (scores.scored > 0)
    layout.attributes("/", {{"accuracy", scores.accuracy}, {"nmi", scores.nmi}, {"ari", scores.ari}});
}

}  // namespace ensc
