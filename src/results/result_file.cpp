#include "results/result_file.hpp"

#include "core/model.hpp"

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
  constexpr std::array names{"spectral", "communities", "fused", "subspaces"};
  return names.at(static_cast<std::size_t>(candidate.cutting));
}

void add_preparation(Layout& layout, const FeaturePreparation& prepared) {
  const PrepareOptions& options = prepared.options;
  layout.attributes("/", {{"transform", name_of(options.transform)},
                          {"top_features", Index{options.top_features}},
                          {"smooth", Index{options.smooth}},
                          {"missing", options.missing == Missing::skip ? "skip" : "refuse"}});
  if (options.transform == Transform::log_counts) layout.attributes("/", {{"count_total", prepared.total}});
  if (prepared.unit_rows) layout.attributes("/", {{"unit_rows", Index{1}}});
  if (!prepared.kept.empty()) layout.whole("/preprocessing/features", prepared.kept);
  if (prepared.offsets.size() > 0) layout.whole("/preprocessing/offsets", prepared.offsets);
  if (prepared.factors.size() > 0) layout.whole("/preprocessing/factors", prepared.factors);
}

void add_trust(Layout& layout, const Clustering& clustering) {
  std::vector<Id> levels;
  for (const Level& level : clustering.levels)
    levels.insert(levels.end(), level.labels.begin(), level.labels.end());
  layout.whole("/levels/labels", std::move(levels), std::ssize(clustering.labels));
  layout.whole("/levels/clusters", column_of(clustering.levels, &Level::clusters));
  layout.whole("/clusters/stability", clustering.cluster_stability);
  layout.attributes("/",
                    {{"stability", clustering.stability}, {"verdict", std::string(describe(clustering.verdict))}});
}

}  // namespace

void add_header(Layout& layout, std::string_view command, const std::vector<Phase>& phases) {
  layout.attributes(
      "/", {{"format_version", kResultFormat}, {"ensc_version", ENSC_VERSION}, {"command", std::string(command)}});
  for (const Phase& phase : phases) {
    layout.attributes("/",
                      {{"seconds_" + phase.name, std::ranges::max(column_of(phase.ranks, &PhaseCost::seconds))}});
  }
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

void add_identity(Layout& layout, std::uint64_t input_identity) {
  layout.attributes("/", {{"input_identity", fmt::format("{:016x}", input_identity)}});
}

void add_coefficients(Layout& layout, const Coefficients& coefficients) {
  layout.own("/coefficients", coefficients.rows, coefficients.atoms);
  layout.own("/points/gamma", coefficients.gamma);
  layout.own("/points/violation", coefficients.violation);
  layout.own("/points/residual", coefficients.residual);
  layout.own("/points/rounds", coefficients.rounds);
  const Model& model = coefficients.model;
  layout.attributes("/", {{"lambda", model.lambda},
                          {"nonzeros", Index{model.nonzeros}},
                          {"first_active", Index{model.solver.first_active}},
                          {"active_limit", Index{model.solver.active_limit}},
                          {"worst_violation", coefficients.worst_violation},
                          {"converged", Index{coefficients.converged ? 1 : 0}}});
  add_identity(layout, coefficients.input_identity);
  if (model.alpha) layout.attributes("/", {{"alpha", *model.alpha}});
  if (model.gamma) layout.attributes("/", {{"gamma", *model.gamma}});
}

void add_self_expression(Layout& layout, const Coefficients& coefficients) {
  const Preprocessing& preprocessing = coefficients.preprocessing;
  layout.own<Index>("/points/same_as", coefficients.same_as);
  layout.attributes("/", {{"method", coefficients.model.method == Method::omp ? "omp" : "elastic-net"},
                          {"search", coefficients.search == Search::local ? "local" : "exact"},
                          {"approximate", Index{coefficients.search == Search::local ? 1 : 0}},
                          {"features", preprocessing.features},
                          {"reduce", Index{preprocessing.projection.cols()}},
                          {"affine", Index{preprocessing.mean.size() > 0 ? 1 : 0}}});
  add_preparation(layout, preprocessing.prepared);
  if (!preprocessing.feature_names.empty()) layout.whole("/names/features", preprocessing.feature_names);
  if (preprocessing.projection.size() > 0) layout.whole("/preprocessing/projection", preprocessing.projection);
  if (preprocessing.mean.size() == 0) return;
  layout.whole("/preprocessing/mean", preprocessing.mean);
  layout.attributes("/preprocessing", {{"radius", preprocessing.radius}});
}

void add_assignment(Layout& layout, const Assignment& assignment) {
  layout.own_part("/labels", assignment.labels, std::ssize(assignment.distance));
  layout.own("/points/confidence", assignment.confidence);
  layout.own("/points/distance", assignment.distance);
  layout.own("/points/next_distance", assignment.next_distance);
  layout.attributes("/", {{"missing_points", assignment.missing_points}});
}

void add_clustering(Layout& layout, const Clustering& clustering) {
  add_assignment(layout, clustering);
  add_trust(layout, clustering);
  layout.own("/affinity", clustering.affinity, clustering.coefficients.targets);
  layout.own("/embedding", clustering.embedding);
  layout.whole("/eigenvalues", clustering.eigenvalues);
  layout.whole("/spectrum", clustering.spectrum);
  const Exemplars& exemplars = clustering.exemplars;
  layout.own("/exemplars/labels", exemplars.labels);
  layout.own("/exemplars/confidence", exemplars.confidence);
  exemplars.dense.cols() > 0 ? layout.own("/exemplars/points", exemplars.dense)
                             : layout.own("/exemplars/points", exemplars.sparse, clustering.subspaces.bases.cols());
  layout.whole("/subspaces/dimensions", clustering.subspaces.dimensions);
  layout.whole("/subspaces/bases", clustering.subspaces.bases);
  const std::vector<Candidate>& candidates = clustering.candidates;
  layout.whole("/candidates/alpha", column_of(candidates, &Candidate::alpha));
  layout.whole("/candidates/affinity",
               column_of(candidates, [](const Candidate& candidate) { return candidate.affinity.name(); }));
  layout.whole("/candidates/method", column_of(candidates, method_of));
  layout.whole("/candidates/clusters", column_of(candidates, &Candidate::clusters));
  layout.whole("/candidates/eigenvectors", column_of(candidates, &Candidate::eigenvectors));
  layout.whole("/candidates/misfit", column_of(candidates, &Candidate::misfit));
  layout.whole("/candidates/score", column_of(candidates, &Candidate::score));
  layout.attributes("/candidates", {{"chosen", clustering.chosen}});
  const Candidate& chosen = candidates[clustering.chosen];
  layout.attributes("/", {{"clusters", Index{chosen.clusters}},
                          {"affinity", chosen.affinity.name()},
                          {"eigenvectors", Index{chosen.eigenvectors}},
                          {"eigenvectors_converged", Index{clustering.converged ? 1 : 0}}});
  if (clustering.counts.empty()) return;
  layout.whole("/cluster_counts/clusters", column_of(clustering.counts, &CountEvidence::clusters));
  layout.whole("/cluster_counts/score", column_of(clustering.counts, &CountEvidence::score));
}

void add_options(Layout& layout, const SolveOptions& options) {
  layout.attributes(
      "/", {{"seed", static_cast<Index>(options.seed)}, {"subsolver", name_of(options.model.solver.subsolver)}});
}

void add_options(Layout& layout, const ClusterOptions& options) {
  add_options(layout, static_cast<const SolveOptions&>(options));
  layout.attributes("/", {{"restarts", Index{options.restarts}}, {"max_clusters", Index{options.max_clusters}}});
}

void add_options(Layout& layout, const RegressOptions& options) {
  const bool is_lp = options.penalty == Penalty::lp;
  layout.attributes("/", {{"penalty", is_lp                                  ? "lp"
                                      : options.penalty == Penalty::min_norm ? "min-norm"
                                                                             : "elastic-net"},
                          {"normalize", Index{options.normalize ? 1 : 0}},
                          {"subsolver", name_of(options.model.solver.subsolver)}});
  if (is_lp)
    layout.attributes("/", {{"p", options.p},
                            {"solution", options.p == 0  ? "greedy"
                                         : options.p < 1 ? "local"
                                                         : "global"}});
}

void add_geometry(Layout& layout, const PointSource& source, const std::vector<Id>& labels) {
  if (source.grid_columns > 0) layout.whole("/map", labels, source.grid_columns);
  if (source.feature_shape.size() > 1) layout.attributes("/", {{"image_shape", source.feature_shape}});
}

void add_truth(Layout& layout, const Truth& truth) {
  layout.whole("/truth/classes", truth.classes);
  layout.whole("/truth/names", truth.names);
}

}  // namespace ensc
