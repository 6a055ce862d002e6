#include "cluster/choice/labels.hpp"

#include "base/sampling.hpp"
#include "cluster/community/consensus.hpp"
#include "cluster/spectral/graph_cut.hpp"
#include "cluster/spectral/kmeans.hpp"
#include "cluster/subspaces/union_fit.hpp"

namespace ensc {
namespace {

constexpr Index kConsensusStarts = 12;
constexpr int kVoterRestarts = 3;
/// The spectral rival's eigenvectors get so many products with the graph. Only long thin chains need more, and
/// those have no best cut.
constexpr Index kMostRivalProducts = 400;
/// One or two dimensions would favour round clusters over subspaces.
constexpr Index kLeastRivalDimension = 3;
constexpr Index kRivalWitnesses = 3;

struct Trial {
  Candidate candidate;
  Labelling labels;
};

Trial trial_of(const Evidence& evidence, int clusters, Cutting cutting, const std::string& view, double alpha,
               Labelling labels) {
  return {{alpha, evidence.affinity(evidence.rules.links), clusters, clusters, NAN, NAN, cutting, view},
          std::move(labels)};
}

bool fills_all(const Communicator& comm, const Labelling& labels, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Id label : labels) ++sizes[label];
  comm.sum(sizes);
  return std::ranges::min(sizes) > 0;
}

Labelling own_share(const Slots& slots, const std::vector<Id>& labels) {
  const Range mine = slots.partition().mine();
  return {labels.begin() + mine.begin, labels.begin() + mine.end};
}

/// The first are those of each voter in turn.

std::vector<Labelling> leiden_cuts(const Evidence& evidence, int clusters) {
  std::vector<CountWanted> wishes;
  wishes.reserve(evidence.rules.seeds);

  for (int seed = 0; seed < evidence.rules.seeds; ++seed)
    wishes.push_back(count_wanted(evidence.rules, clusters, Random(evidence.options.seed, seed).bits()));
  std::vector<Labelling> cuts = cut_voters(evidence, wishes, false);
  std::ranges::move(cut_voters(evidence, wishes, true), std::back_inserter(cuts));
  return cuts;
}

std::vector<Labelling> kmeans_cuts(Job& job, const Evidence& evidence, int clusters) {
  const auto in_kmeans = job.clock.time("kmeans");
  const Partition& partition = evidence.slots.partition();
  std::vector<Labelling> cuts;
  for (const SolvedView& solve : evidence.solves) {
    if (solve.role != SolvedView::Role::learned) continue;
    Matrix rows(partition.mine().size(), solve.view.map.axes.cols() - 1);
    for (Index i = 0; i < rows.rows(); ++i)
      rows.row(i) = solve.view.row(partition.mine().begin + i).head(rows.cols()).cast<double>();
    for (int seed = 0; seed < evidence.rules.kmeans_seeds; ++seed) {
      cuts.push_back(
          own_share(evidence.slots, cluster_directions(job.comm, partition, rows, clusters, kVoterRestarts,
                                                       Random(evidence.options.seed, seed).bits())));
      std::ranges::replace(cuts.back(), -1, 0);  // a point at the very centre has no direction
    }
  }
  return cuts;
}

/// Moves points to the cluster that they are most linked to, in the views that the clusters suit best.
Labelling polished(const Evidence& evidence, const Labelling& own, int clusters) {
  std::vector<Id> labels = evidence.comm().gather(own);
  const std::vector<double> weights = fidelities(evidence, labels);
  std::vector<WeightedLinks> parts;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) parts.push_back({evidence.solves[i].links, weights[i] / std::ranges::max(weights)});
  }
  weighted_graph(evidence.slots, parts).polish(labels, clusters, evidence.rules.least_border_gain);
  return own_share(evidence.slots, labels);
}

/// The spectral step on the strongest few links among the points themselves, which suits subspaces that nearly
/// meet. Points that it leaves out keep their `usual` label.
std::optional<Trial> spectral_rival(Job& job, const Evidence& evidence, int clusters, const Labelling& usual) {
  if (evidence.rules.few_links == 0 || clusters > kMostEmbedded) return std::nullopt;
  const Graph graph = graph_of(job.comm, evidence.slots.partition(), {{evidence.few_links}});
  ClusterOptions options = evidence.options;
  options.clusters = clusters;
  const BitSet linked = linked_vertices(graph);
  const std::optional<Cut> cut =
      GraphCutter(job, evidence.slots, graph, linked, options, {1, kMostRivalProducts}).cut(clusters);
  if (!cut) return std::nullopt;
  const SolvedView& own = evidence.solves[0];
  Trial trial = trial_of(evidence, clusters, Cutting::spectral, own.name, own.model.alpha.value_or(0),
                         own_share(evidence.slots, cut->labels));
  trial.candidate.affinity = evidence.affinity(evidence.rules.few_links);
  std::ranges::transform(trial.labels, usual, trial.labels.begin(),
                         [](Id label, Id otherwise) { return label < 0 ? otherwise : label; });
  return trial;
}

/// The first trial keeps the labels, unless another fits clearly better.
Choice judge(Job& job, const Evidence& evidence, std::vector<Trial> trials, std::vector<Labelling> witnesses) {
  const auto in_subspaces = job.clock.time("subspaces");
  const int clusters = trials[0].candidate.clusters;
  trials.erase(std::remove_if(trials.begin() + 1, trials.end(),
                              [&](const Trial& trial) { return !fills_all(job.comm, trial.labels, clusters); }),
               trials.end());
  const UnionFit fit(job.comm, evidence.directions.points.atoms, trials[0].labels, clusters);
  Choice choice;
  for (Trial& trial : trials) {
    const double misfit = trial.candidate.misfit = fit.of(trial.labels, kLeastRivalDimension).misfit;
    trial.candidate.score = choice.candidates.empty()
                                ? -std::min(evidence.rules.misfit_gain * misfit, evidence.rules.union_misfit)
                                : -misfit;
    choice.candidates.push_back(trial.candidate);
  }
  std::vector<Id> order = first_ids(std::ssize(trials));
  std::ranges::stable_sort(order, std::greater(), [&](Id trial) { return trials[trial].candidate.score; });
  choice.chosen = order[0];
  choice.labels = trials[order[0]].labels;
  if (choice.chosen == 0) choice.witnesses = std::move(witnesses);
  for (Index i = 1; choice.chosen > 0 && i <= std::min(kRivalWitnesses, std::ssize(order) - 1); ++i)
    choice.witnesses.push_back(std::move(trials[order[i]].labels));
  return choice;
}

/// `trees` has each solve's groups. Nothing unless two views separate them cleanly, or one does and they are even.
std::optional<Choice> choose_separate(Job& job, const Evidence& evidence, std::vector<Trial> trees) {
  const int clusters = trees[0].candidate.clusters;
  const auto gap_of = [&](Id solve) { return evidence.solves[solve].separation.gaps[clusters]; };
  std::vector<Id> order = first_ids(std::ssize(trees));
  std::ranges::stable_sort(order, std::greater(), gap_of);
  if (gap_of(order[0]) < evidence.rules.clean_gap) return std::nullopt;
  std::vector<Labelling> witnesses;
  for (const Id solve : std::span(order).subspan(1)) {
    if (gap_of(solve) >= evidence.rules.clean_gap) witnesses.push_back(trees[solve].labels);
  }
  const bool is_plain = are_even(evidence, trees[order[0]].labels, clusters);
  if (witnesses.empty()) {
    if (!is_plain) return std::nullopt;
    const CoarseGraph& flow = evidence.solves[order[0]].separation.flow;
    witnesses.push_back(flow.project(
        cut_at_resolution(flow.graph(), count_wanted(evidence.rules, clusters, evidence.options.seed))));
  }
  std::swap(trees[0], trees[order[0]]);
  if (is_plain) trees.resize(1);  // a rival could fit better only by fitting their noise

  return judge(job, evidence, std::move(trees), std::move(witnesses));
}

/// Starts from the groups that fit best. The next best are the witness, after the same moves.
std::optional<Choice> choose_union(Job& job, const Evidence& evidence, std::vector<Trial> trees) {
  const auto in_subspaces = job.clock.time("subspaces");
  const int clusters = trees[0].candidate.clusters;
  const UnionFit fit(job.comm, evidence.directions.points.atoms, trees[0].labels, clusters);
  for (Trial& tree : trees) tree.candidate.misfit = fit.of(tree.labels, 1).misfit;
  std::ranges::stable_sort(trees, {}, [](const Trial& tree) { return tree.candidate.misfit; });
  std::optional<Labelling> labels = as_clean_union(evidence, trees[0].labels, clusters);
  if (!labels) return std::nullopt;
  Candidate& found = trees[0].candidate;
  found.cutting = Cutting::subspaces;
  found.misfit = fit.of(*labels, 1).misfit;
  found.score = -found.misfit;
  return Choice{{found},
                0,
                std::move(*labels),
                {as_clean_union(evidence, trees[1].labels, clusters).value_or(trees[1].labels)}};
}

}  // namespace

std::vector<Labelling> cut_voters(const Evidence& evidence, std::span<const CountWanted> wishes, bool by_merging) {
  const Index voters = std::ssize(evidence.voters);
  std::vector<Labelling> cuts = evidence.comm().compute_each<Id>(voters * std::ssize(wishes), [&](Index cut) {
    const SmallGraph& graph = evidence.voters[cut % voters].graph.graph();
    return by_merging ? cut_by_merging(graph, wishes[cut / voters])
                      : cut_at_resolution(graph, wishes[cut / voters]);
  });
  for (Index cut = 0; cut < std::ssize(cuts); ++cut)
    cuts[cut] = evidence.voters[cut % voters].graph.project(cuts[cut]);
  return cuts;
}

std::optional<Labelling> as_clean_union(const Evidence& evidence, Labelling labels, int clusters) {
  const Rules& rules = evidence.rules;
  const UnionFit judge(evidence.comm(), evidence.directions.points.atoms, labels, clusters);
  UnionFit::Fit fit = judge.of(labels, 1);
  while (fit.misfit < rules.union_misfit) {
    Labelling moved = judge.reassigned(labels, fit.dimension);
    const UnionFit::Fit next = judge.of(moved, 1);
    if (next.misfit >= rules.misfit_gain * fit.misfit || !fills_all(evidence.comm(), moved, clusters)) break;
    labels = std::move(moved);
    fit = next;
  }
  if (fit.misfit >= rules.clean_misfit || !fills_all(evidence.comm(), labels, clusters) ||
      !are_even(evidence, labels, clusters))
    return std::nullopt;
  return labels;
}

Choice choose_labels(Job& job, const Evidence& evidence, int clusters) {
  std::vector<Trial> trials;
  for (const SolvedView& solve : evidence.solves)
    trials.push_back(trial_of(evidence, clusters, Cutting::separate, solve.name, solve.model.alpha.value_or(0),
                              solve.separation.groups(clusters)));
  if (std::optional<Choice> choice = choose_separate(job, evidence, trials)) return std::move(*choice);
  if (std::optional<Choice> choice = choose_union(job, evidence, trials)) return std::move(*choice);

  std::vector<Labelling> cuts = leiden_cuts(evidence, clusters);
  const std::vector<Labelling> others = kmeans_cuts(job, evidence, clusters);
  std::vector<OwnLabels> votes(others.begin(), others.end());
  votes.insert(votes.end(), cuts.begin(), cuts.end());
  const Labelling consensus =
      polished(evidence, find_consensus(job.comm, votes, clusters, kConsensusStarts), clusters);
  trials.insert(trials.begin(),
                trial_of(evidence, clusters, Cutting::fused, "all", evidence.voters[0].alpha, consensus));
  for (std::size_t i = 0; i < evidence.voters.size(); ++i)
    trials.push_back(trial_of(evidence, clusters, Cutting::communities, evidence.voters[i].name,
                              evidence.voters[i].alpha, cuts[i]));
  if (std::optional<Trial> rival = spectral_rival(job, evidence, clusters, consensus))
    trials.push_back(std::move(*rival));
  return judge(job, evidence, std::move(trials), std::move(cuts));
}

}  // namespace ensc
