#include "io/result_file.hpp"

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

void add_trust(Writer& writer, const Clustering& clustering) {
  std::vector<Id> levels;
  for (const Level& level : clustering.levels)
    levels.insert(levels.end(), level.labels.begin(), level.labels.end());
  writer.whole("/levels/labels", std::move(levels), std::ssize(clustering.labels));
  writer.whole("/levels/clusters", column_of(clustering.levels, &Level::clusters));
  writer.whole("/clusters/stability", clustering.cluster_stability);
  writer.attributes("/",
                    {{"stability", clustering.stability}, {"verdict", std::string(describe(clustering.verdict))}});
}

}  // namespace

void add_header(Writer& writer, std::string_view command, const std::vector<Phase>& phases) {
  writer.attributes(
      "/", {{"format_version", kResultFormat}, {"ensc_version", ENSC_VERSION}, {"command", std::string(command)}});
  for (const Phase& phase : phases) {
    writer.attributes("/",
                      {{"seconds_" + phase.name, std::ranges::max(column_of(phase.ranks, &PhaseCost::seconds))}});
  }
  writer.whole("/phases/name", column_of(phases, &Phase::name));
  for (const auto& [name, member] : {std::pair{"seconds", &PhaseCost::seconds},
                                     {"waiting_seconds", &PhaseCost::waiting_seconds},
                                     {"messages", &PhaseCost::messages},
                                     {"bytes", &PhaseCost::bytes}}) {
    std::vector<double> table;
    for (const Phase& phase : phases) std::ranges::copy(column_of(phase.ranks, member), std::back_inserter(table));
    writer.whole(fmt::format("/phases/{}", name), std::move(table), std::ssize(phases[0].ranks));
  }
}

void add_identity(Writer& writer, std::uint64_t input_identity) {
  writer.attributes("/", {{"input_identity", fmt::format("{:016x}", input_identity)}});
}

void add_coefficients(Writer& writer, const Coefficients& coefficients) {
  writer.own("/coefficients", coefficients.rows, coefficients.atoms);
  writer.own("/points/gamma", coefficients.gamma);
  writer.own("/points/violation", coefficients.violation);
  writer.own("/points/residual", coefficients.residual);
  writer.own("/points/rounds", coefficients.rounds);
  const Model& model = coefficients.model;
  writer.attributes("/", {{"lambda", model.lambda},
                          {"nonzeros", Index{model.nonzeros}},
                          {"first_active", Index{model.solver.first_active}},
                          {"active_limit", Index{model.solver.active_limit}},
                          {"worst_violation", coefficients.worst_violation},
                          {"converged", Index{coefficients.converged ? 1 : 0}}});
  add_identity(writer, coefficients.input_identity);
  if (model.alpha) writer.attributes("/", {{"alpha", *model.alpha}});
  if (model.gamma) writer.attributes("/", {{"gamma", *model.gamma}});
}

void add_self_expression(Writer& writer, const Coefficients& coefficients) {
  const Preprocessing& preprocessing = coefficients.preprocessing;
  writer.own<Index>("/points/same_as", coefficients.same_as);
  writer.attributes("/", {{"method", coefficients.model.method == Method::omp ? "omp" : "elastic-net"},
                          {"search", coefficients.search == Search::local ? "local" : "exact"},
                          {"approximate", Index{coefficients.search == Search::local ? 1 : 0}},
                          {"features", preprocessing.features},
                          {"reduce", Index{preprocessing.projection.cols()}},
                          {"affine", Index{preprocessing.mean.size() > 0 ? 1 : 0}}});
  if (!preprocessing.feature_names.empty()) writer.whole("/names/features", preprocessing.feature_names);
  if (preprocessing.projection.size() > 0) writer.whole("/preprocessing/projection", preprocessing.projection);
  if (preprocessing.mean.size() == 0) return;
  writer.whole("/preprocessing/mean", preprocessing.mean);
  writer.attributes("/preprocessing", {{"radius", preprocessing.radius}});
}

void add_assignment(Writer& writer, const Assignment& assignment) {
  writer.own_part("/labels", assignment.labels, std::ssize(assignment.distance));
  writer.own("/points/confidence", assignment.confidence);
  writer.own("/points/distance", assignment.distance);
  writer.own("/points/next_distance", assignment.next_distance);
  writer.attributes("/", {{"missing_points", assignment.missing_points}});
}

void add_clustering(Writer& writer, const Clustering& clustering) {
  add_assignment(writer, clustering);
  add_trust(writer, clustering);
  writer.own("/affinity", clustering.affinity, clustering.coefficients.targets);
  writer.own("/embedding", clustering.embedding);
  writer.whole("/eigenvalues", clustering.eigenvalues);
  writer.whole("/spectrum", clustering.spectrum);
  const Exemplars& exemplars = clustering.exemplars;
  writer.own("/exemplars/labels", exemplars.labels);
  writer.own("/exemplars/confidence", exemplars.confidence);
  exemplars.dense.cols() > 0 ? writer.own("/exemplars/points", exemplars.dense)
                             : writer.own("/exemplars/points", exemplars.sparse, clustering.subspaces.bases.cols());
  writer.whole("/subspaces/dimensions", clustering.subspaces.dimensions);
  writer.whole("/subspaces/bases", clustering.subspaces.bases);
  const std::vector<Candidate>& candidates = clustering.candidates;
  writer.whole("/candidates/alpha", column_of(candidates, &Candidate::alpha));
  writer.whole("/candidates/affinity",
               column_of(candidates, [](const Candidate& candidate) { return candidate.affinity.name(); }));
  writer.whole("/candidates/method", column_of(candidates, method_of));
  writer.whole("/candidates/clusters", column_of(candidates, &Candidate::clusters));
  writer.whole("/candidates/eigenvectors", column_of(candidates, &Candidate::eigenvectors));
  writer.whole("/candidates/misfit", column_of(candidates, &Candidate::misfit));
  writer.whole("/candidates/score", column_of(candidates, &Candidate::score));
  writer.attributes("/candidates", {{"chosen", clustering.chosen}});
  const Candidate& chosen = candidates[clustering.chosen];
  writer.attributes("/", {{"clusters", Index{chosen.clusters}},
                          {"affinity", chosen.affinity.name()},
                          {"eigenvectors", Index{chosen.eigenvectors}},
                          {"eigenvectors_converged", Index{clustering.converged ? 1 : 0}}});
  if (clustering.counts.empty()) return;
  writer.whole("/cluster_counts/clusters", column_of(clustering.counts, &CountEvidence::clusters));
  writer.whole("/cluster_counts/score", column_of(clustering.counts, &CountEvidence::score));
}

void add_truth(Writer& writer, const Truth& truth) {
  writer.whole("/truth/classes", truth.classes);
  writer.whole("/truth/names", truth.names);
}

}  // namespace ensc
