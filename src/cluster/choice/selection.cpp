#include "cluster/choice/selection.hpp"

#include "cluster/choice/cluster_count.hpp"
#include "cluster/choice/labels.hpp"
#include "cluster/choice/levels.hpp"
#include "cluster/choice/near_copies.hpp"
#include "cluster/choice/spectral_step.hpp"
#include "cluster/community/consensus.hpp"
#include "cluster/graph/random_walk.hpp"
#include "cluster/spectral/graph_cut.hpp"
#include "solve/solver.hpp"

namespace ensc {
namespace {

/// That of the plain spectral step.
constexpr Affinity kUsualAffinity{Affinity::Kind::top, 5};
constexpr int kConfidenceSteps = 3;

/// What the stages after the solve share.
struct Solved {
  Job& job;
  const Slots& slots;
  const OwnSolve& solve;
  const Rules& rules;
  BitSet linked;  ///< the slots that have or lend a coefficient; the others stay unassigned

  [[nodiscard]] VolumeGraph own_graph(Affinity affinity) const {
    const auto in_affinity = job.clock.time("affinity");
    const SparseRows links =
        links_of(job.comm, slots.partition(), CoefficientRows::of(solve.solutions, &slots), affinity);
    return weighted_graph(slots, {{links}});
  }
};

[[noreturn]] void refuse_to_cut(Index linked, const ClusterOptions& options) {
  const char* const hint = options.model.gamma ? ", or a larger `gamma`" : "";
  if (linked == 0) {
    refuse(
        "no point helps to express another, so there is nothing to cluster by; give points that are not all "
        "on one line or at right angles to each other{}",
        hint);
  }
  refuse("the coefficients link fewer points than the {} clusters asked for; give a smaller `clusters`{}",
         options.clusters.value_or(1), hint);
}

/// Refuses coefficients that link too few.
BitSet linked_slots(const Slots& slots, const std::vector<Solution>& solutions, const ClusterOptions& options) {
  BitSet linked(slots.partition().rows());
  for (Index i = 0; i < std::ssize(solutions); ++i) {
    if (!solutions[i].atoms.empty()) linked.add(slots.partition().mine().begin + i);
    for (const Id atom : solutions[i].atoms) linked.add(place(slots.slot_of(atom)));
  }
  slots.comm().merge(linked.words());
  Index count = 0;
  for (const std::uint64_t word : linked.words()) count += std::popcount(word);
  if (count < options.clusters.value_or(1)) refuse_to_cut(count, options);
  return linked;
}

/// Fills the labels, the levels and the confidence. `agreement` is that of this rank's slots.
void describe_points(const Slots& slots, const VolumeGraph& graph, const Level& own, std::vector<float> agreement,
                     const Rules& rules, std::uint64_t seed, Clustering& result) {
  for (Level& level : find_levels(graph, own, rules, seed)) {
    level.labels = slots.by_point(level.labels, -1);
    renumber(level.labels);
    if (level.clusters == own.clusters) result.labels = level.labels;
    result.levels.push_back(std::move(level));
  }
  const std::vector<float> stays = chance_to_stay(graph.graph(), own.labels, kConfidenceSteps);
  std::vector<double> confidence(stays.size());
  for (Index i = 0; i < std::ssize(stays); ++i)
    confidence[i] = own.labels[graph.graph().global(i)] < 0 ? 0 : stays[i] * agreement[i];
  result.confidence = slots.by_point(slots.comm().gather(confidence), 0.0);
}

/// One graph of the points themselves, cut by its eigenvectors.
void select_spectrally(const Solved& solved, const ClusterOptions& options, Clustering& result) {
  const int clusters = *options.clusters;
  const Affinity affinity = options.affinity.value_or(kUsualAffinity);
  std::optional<std::vector<Id>> labels =
      cut_spectrally(solved.job, solved.slots, solved.own_graph(affinity).graph(), solved.linked, options, result);
  if (!labels) refuse_to_cut(1, options);
  result.candidates = {{solved.solve.model.alpha.value_or(0), affinity, clusters,
                        options.eigenvectors.value_or(clusters), NAN, NAN, Cutting::spectral, "points"}};
  result.cluster_stability.assign(clusters, NAN);
  describe_points(solved.slots, solved.own_graph(kUsualAffinity), {clusters, std::move(*labels)},
                  std::vector<float>(solved.slots.partition().mine().size(), 1), solved.rules, options.seed,
                  result);
}

/// Sets the stabilities and the verdict, from the agreement of each slot.
void assess(const Evidence& evidence, const std::vector<float>& agreement, Clustering& result) {
  const Candidate& chosen = result.candidates[result.chosen];
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(chosen.clusters);
  Eigen::ArrayXd sizes = sums;
  for (Index point = 0; point < evidence.slots.count(); ++point) {
    if (result.labels[point] < 0) continue;
    sums[result.labels[point]] += agreement[place(evidence.slots.slot_of(point))];
    ++sizes[result.labels[point]];
  }
  std::ranges::copy(sums / sizes.max(1), std::back_inserter(result.cluster_stability));
  result.stability = sums.sum() / sizes.sum();
  const Rules& rules = evidence.rules;
  const bool merges_separate_groups = std::ranges::any_of(evidence.solves, [&](const SolvedView& solve) {
    const auto gaps = std::span(solve.separation.gaps).subspan(chosen.clusters);
    return std::ranges::max(gaps) > std::max(gaps[0], rules.clean_gap);
  });
  const Cutting usual = result.candidates[0].cutting;
  result.verdict = usual == Cutting::fused && evidence.is_even                   ? Verdict::no_structure
                   : !result.other_counts.empty()                                ? Verdict::count_not_determined
                   : result.stability >= rules.strong && !merges_separate_groups ? Verdict::strong
                   : result.stability >= rules.fair                              ? Verdict::fair
                                                                                 : Verdict::weak;
}

/// It lacks the exemplars.
VotingView best_view(const Evidence& evidence, std::span<const Id> labels) {
  const std::vector<double> weights = fidelities(evidence, labels);
  const auto best = std::max_element(weights.begin() + 1, weights.end());
  const SolvedView& solve = evidence.solves[best - weights.begin()];
  return {solve.view.map, {}, *best / (*best + weights[0]), *solve.model.alpha, solve.model.l1_ratio()};
}

/// Takes the labels from slots that are linked to nothing, unless a cluster has no others.
void unassign_lone(const Solved& solved, const Slots& clustered, Level& level) {
  const auto is_linked = [&](Index slot) {
    return solved.linked.contains(place(solved.slots.slot_of(clustered.ids()[slot])));
  };
  std::vector<char> has_linked(level.clusters);
  for (Index slot = 0; slot < std::ssize(level.labels); ++slot) {
    if (is_linked(slot)) has_linked[level.labels[slot]] = 1;
  }
  for (Index slot = 0; slot < std::ssize(level.labels); ++slot) {
    if (!is_linked(slot) && has_linked[level.labels[slot]] != 0) level.labels[slot] = -1;
  }
}

void select_by_views(const Solved& solved, const Evidence& evidence, const ClusterOptions& options,
                     Clustering& result) {
  const Communicator& comm = solved.job.comm;
  Choice choice = choose_labels(solved.job, evidence, *options.clusters);
  result.candidates = std::move(choice.candidates);
  result.chosen = choice.chosen;
  Level own{*options.clusters, comm.gather(choice.labels)};
  result.view = best_view(evidence, own.labels);
  const VolumeGraph graph = total_graph(evidence);
  record_embedding(solved.job, evidence.slots, graph.graph(), own.labels, options, result);
  unassign_lone(solved, evidence.slots, own);
  const std::vector<float> agreement = measure_agreement(
      comm, choice.labels, std::vector<OwnLabels>(choice.witnesses.begin(), choice.witnesses.end()), own.clusters);
  describe_points(evidence.slots, graph, own, agreement, solved.rules, options.seed, result);
  assess(evidence, comm.gather(agreement), result);
}

int estimate_count(const Evidence& evidence, Index most, Clustering& result) {
  const Communicator& comm = evidence.comm();
  ClusterCount count = count_clusters(evidence, most);
  const int best = count.evidence[0].clusters;
  comm.note(fmt::format("estimated k = {}{}", best, best == 1 ? ": no clusters stand out" : ""));
  const auto has_more = [&](const SolvedView& solve) {
    const std::vector<double>& gaps = solve.separation.gaps;
    const auto widest = std::ranges::max_element(gaps);
    return *widest >= evidence.rules.clean_gap && widest - gaps.begin() > most;
  };
  if (most == evidence.options.max_clusters && std::ranges::any_of(evidence.solves, has_more))
    comm.warn(Note::Topic::unclear_count,
              fmt::format("there seem to be more than {} clusters; try a larger `max_clusters`", most));
  if (best == 1) result.verdict = Verdict::no_structure;
  result.counts = std::move(count.evidence);
  result.other_counts = std::move(count.as_good);
  return best;
}

/// The solutions of points that stand for their near copies.
std::vector<Solution> solve_again(Job& job, const Points& points, const Slots& fewer, const Model& model) {
  std::uint64_t hash = 0;
  for (const Id point : fewer.ids()) hash += scramble(point);
  return Solver(job, points.atoms, fewer.ids())
      .solve({model, Search::local, ", without near copies",
              fmt::format("{}, lambda {}, points {:016x}", points.variant, model.l1_ratio(), hash)});
}

}  // namespace

MemoryNeed clustering_need(const Communicator& comm, const ClusterOptions& options, Index points, Index dimension) {
  // In bytes a point.
  constexpr double on_every_rank = 150;  // labels, components, levels and confidence
  constexpr double per_column = 36;      // of the eigensolver: two blocks, and two embeddings
  constexpr Index spare_columns = 8;
  const double edges = needs_no_views(options) ? 1400 : 4500;
  const double views =
      needs_no_views(options) ? 0 : 500 + 16 * real(std::min<Index>(dimension, Rules().direction_axes));
  const int clusters =
      options.clusters.value_or(static_cast<int>(std::min<Index>(options.max_clusters, points / 3)));
  const int columns = options.eigenvectors ? std::max(most_eigenvectors(clusters), *options.eigenvectors)
                                           : most_eigenvectors(std::min(clusters, kMostEmbedded));
  return {real(points) * views,
          real(points) * (on_every_rank + (edges + per_column * real(columns + spare_columns)) / comm.size())};
}

void select(Job& job, const Points& points, const Slots& slots, const OwnSolve& solve,
            const ClusterOptions& options, const Rules& rules, Clustering& result) {
  const auto in_communities = job.clock.time("communities");
  const Solved solved{job, slots, solve, rules, linked_slots(slots, solve.solutions, options)};
  ClusterOptions settled = options;
  const Index count = slots.partition().rows();
  const auto most =
      std::min<Index>({options.max_clusters, options.eigenvectors.value_or(options.max_clusters), count / 3});
  if (!options.clusters && most < 2) {
    job.comm.warn(Note::Topic::unclear_count,
                  fmt::format("{} distinct points{} are too few to estimate k, so it is 1; give `clusters`", count,
                              options.eigenvectors == 1 ? " and one eigenvector" : ""));
    settled.clusters = 1;
    result.counts = {{1, 0}};
  }
  if (needs_no_views(settled)) return select_spectrally(solved, settled, result);

  const std::optional<Slots> fewer =
      merge_near_copies(slots, solved.own_graph({Affinity::Kind::top, rules.links}).graph(), options, rules);
  const Evidence evidence = fewer
                                ? gather_evidence(job, points, *fewer, solve.model,
                                                  solve_again(job, points, *fewer, solve.model), options, rules)
                                : gather_evidence(job, points, slots, solve.model, solve.solutions, options, rules);
  if (!options.clusters) settled.clusters = estimate_count(evidence, most, result);
  needs_no_views(settled) ? select_spectrally(solved, settled, result)
                          : select_by_views(solved, evidence, settled, result);
}

}  // namespace ensc
