#include "cluster/choice/pool.hpp"

#include <numeric>

#include "cluster/community/coarse_graph.hpp"
#include "cluster/community/consensus.hpp"
#include "cluster/community/resolution.hpp"
#include "cluster/spectral/graph_cut.hpp"
#include "cluster/spectral/strays.hpp"
#include "cluster/subspaces/misfit.hpp"

namespace ensc {
namespace {

double size_entropy(std::span<const Id> labels, std::span<const Id> multiplicities, Index clusters) {
  Eigen::ArrayXd shares = Eigen::ArrayXd::Constant(clusters, 1e-9);
  for (std::size_t slot = 0; slot < labels.size(); ++slot) {
    if (labels[slot] >= 0) shares[labels[slot]] += multiplicities[slot];
  }
  shares /= shares.sum();
  return -(shares * shares.log()).sum();
}

}  // namespace

void Pool::add(std::size_t step, const std::vector<Candidate>& candidates, const std::function<Cuts()>& cut) {
  if (candidates.empty()) return;
  const Cuts cuts = cut();
  const Range mine = points_.partition().mine();
  const auto in_subspaces = job_.clock.time("subspaces");
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    if (cuts[i].empty()) continue;
    Candidate candidate = candidates[i];
    candidate.misfit =
        job_.comm.max(subspace_misfit(job_.comm, points_.atoms(), points_.ids(), cuts[i], clusters_));
    candidate.alpha = walk_.model(step).alpha.value_or(0);
    trials_.push_back({candidate, step, {cuts[i].begin() + mine.begin, cuts[i].begin() + mine.end}});
  }
}

double Pool::add(std::size_t step) {
  const std::size_t first = trials_.size();
  for (const rules::SpectralTrial& trial : rules::spectral_trials(options_, clusters_)) {
    std::vector<Candidate> candidates;
    for (const int width : trial.eigenvectors) {
      if (width <= points_.partition().rows()) candidates.push_back({0, trial.affinity, clusters_, width});
    }
    add(step, candidates, [&] {
      const Graph graph = walk_.graph({step}, trial.affinity);
      GraphCutter cutter(job_, points_, graph, walk_.solve(step).linked, options_, {1, rules::kMostTrialProducts});
      Cuts cuts;
      for (const Candidate& candidate : candidates)
        cuts.push_back(cutter.cut(candidate.eigenvectors).value_or(Cut()).labels);
      return cuts;
    });
  }
  add_communities({step}, Cutting::communities);
  double least = HUGE_VAL;
  for (const Trial& trial : std::span(trials_).subspan(first)) least = std::min(least, trial.candidate.misfit);
  job_.comm.note(fmt::format("{}: {:.1f} nonzeros a row, {} candidates, least misfit {:.4g}", walk_.name(step),
                             walk_.solve(step).mean_support, trials_.size() - first, least));
  return least;
}

double Pool::agreement() const {
  if (trials_.size() < 2) return 0;
  std::vector<OwnLabels> others;
  for (const Trial& trial : std::span(trials_).first(trials_.size() - 1)) others.emplace_back(trial.labels);
  const std::vector<float> all =
      job_.comm.gather(measure_agreement(job_.comm, trials_.back().labels, others, clusters_));
  return std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
}

void Pool::add_fused() {
  if (const AlphaWalk::Steps steps = walk_.sparse_steps(); steps.size() > 1) add_communities(steps, Cutting::fused);
}

void Pool::add_communities(const AlphaWalk::Steps& steps, Cutting cutting) {
  const std::vector<Affinity> affinities = rules::community_affinities(options_);
  std::vector<Candidate> candidates;
  candidates.reserve(affinities.size());
  for (const Affinity affinity : affinities)
    candidates.push_back({0, affinity, clusters_, clusters_, 0, 0, cutting});
  add(steps.back(), candidates, [&] { return cut_communities(steps, affinities); });
}

Pool::Cuts Pool::cut_communities(const AlphaWalk::Steps& steps, std::span<const Affinity> affinities) {
  const Communicator& comm = job_.comm;
  std::vector<VolumeGraph> graphs;
  std::vector<CoarseGraph> coarse;
  for (const Affinity affinity : affinities)
    coarse.emplace_back(graphs.emplace_back(walk_.weighted(walk_.graph(steps, affinity))), clusters_);
  const Index slots = points_.partition().rows();
  const CountWanted wanted{clusters_, stray_size(slots, clusters_) / static_cast<double>(slots), resolution_,
                           rules::kResolutionTries};
  const auto records = comm.compute_each<std::byte>(std::ssize(graphs), [&](Index i) {
    Communities found =
        search_resolution(coarse[i].graph(), wanted, Random(options_.seed, trials_.size() + i).bits());
    Bytes record;
    put(record, merge_surplus(coarse[i].graph(), wanted, found));
    put(record, found.resolution);
    put(record, found.labels);
    return record;
  });
  Cuts cuts(graphs.size());
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    ByteReader reader(records[i]);
    const auto count = reader.take<Index>();
    const auto resolution = reader.take<double>();
    if (count < clusters_) continue;
    if (i == 0) resolution_ = resolution;
    std::vector<Id> groups = coarse[i].project(reader.take_vector<Id>());
    if (coarse[i].has_merged()) graphs[i].polish(groups, count, resolution);
    cuts[i] = merge_components(comm, points_, groups, count, clusters_);
    attach_strays(comm, points_, groups, walk_.solve(steps.back()).linked, clusters_, cuts[i]);
  }
  return cuts;
}

std::vector<Trial> Pool::take_scored(const VolumeGraph& judge) {
  if (trials_.empty()) return {};
  std::vector<rules::Merits> merits;
  for (const Trial& trial : trials_) {
    const std::vector<Id> labels = job_.comm.gather(trial.labels);
    merits.push_back({trial.candidate.misfit, judge.modularity(labels, clusters_, resolution()),
                      size_entropy(labels, points_.multiplicities(), clusters_), trial.candidate.alpha,
                      trial.candidate.affinity});
  }
  std::vector<double> scores = rules::scores(merits);
  job_.comm.broadcast(scores);  // ranks act on them, so they must agree to the bit
  for (std::size_t i = 0; i < scores.size(); ++i) trials_[i].candidate.score = scores[i];
  return std::move(trials_);
}

}  // namespace ensc
