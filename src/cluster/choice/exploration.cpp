#include "cluster/choice/exploration.hpp"

#include "base/sampling.hpp"
#include "cluster/choice/cluster_count.hpp"
#include "cluster/choice/pool.hpp"
#include "cluster/choice/union_search.hpp"
#include "cluster/community/consensus.hpp"
#include "cluster/subspaces/evenness.hpp"

namespace ensc {
namespace {

/// The fused graph, in which the sparse solve with the largest alpha outweighs all the others.
VolumeGraph broad_graph(AlphaWalk& walk, const ClusterOptions& options) {
  const AlphaWalk::Steps steps = walk.sparse_steps();
  return walk.weighted(
      walk.graph(steps, options.affinity.value_or(rules::kBroad), static_cast<double>(steps.size())));
}

/// It is one cluster, with no persistence, for noise.
ClusterCount estimate_count(Job& job, AlphaWalk& walk, const ClusterOptions& options, Index most) {
  const Communicator& comm = job.comm;
  const Slots& points = walk.points();
  ClusterCount count = weigh_cluster_counts(broad_graph(walk, options), most, options.seed);
  const auto even_dimension = evenly_filled_dimension(comm, points.atoms(), points.ids());
  if (count.evidence.empty() || rules::are_patches(count.persistence, even_dimension)) {
    comm.note("estimated k = 1: no clusters stand out");
    return {{{1, 0}}, 0};
  }
  std::string runners_up;
  for (std::size_t i = 1; i < std::min<std::size_t>(count.evidence.size(), 5); ++i)
    runners_up += fmt::format(" {} ({:.2f})", count.evidence[i].clusters, count.evidence[i].score);
  comm.note(fmt::format("estimated k = {} (score {:.2f}); runners-up:{}", count.evidence[0].clusters,
                        count.evidence[0].score, runners_up.empty() ? " none" : runners_up));
  if (count.is_cut_short)
    comm.warn(Note::Topic::unclear_count,
              fmt::format("there seem to be more than {} clusters; try a larger `max_clusters`", most));
  return count;
}

/// The best trials, less those that are plainly wrong.
std::vector<OwnLabels> best_labels(const std::vector<Trial>& trials, Index count) {
  std::vector<Id> order = first_ids(std::ssize(trials));
  std::ranges::stable_sort(order, std::greater(), [&](Id i) { return trials[i].candidate.score; });
  std::vector<OwnLabels> best;
  for (const Id i : order) {
    if (std::ssize(best) < count &&
        trials[i].candidate.misfit <= rules::kHopelessMisfit * trials[order[0]].candidate.misfit)
      best.emplace_back(trials[i].labels);
  }
  return best;
}

Finding decide(Job& job, AlphaWalk& walk, const ClusterOptions& options, Pool& pool) {
  const Communicator& comm = job.comm;
  const int clusters = *options.clusters;
  const VolumeGraph judge =
      walk.weighted(walk.graph({walk.sparse_steps().back()}, options.affinity.value_or(rules::kJudge)));
  const std::vector<Trial> trials = pool.take_scored(judge);
  Finding finding;
  if (trials.empty()) return finding;
  for (const Trial& trial : trials) finding.candidates.push_back(trial.candidate);
  finding.chosen = std::ranges::max_element(finding.candidates, {}, &Candidate::score) - finding.candidates.begin();
  finding.step = trials[finding.chosen].step;
  finding.resolution = pool.resolution();
  std::vector<Id> own = trials[finding.chosen].labels;
  if (!options.eigenvectors) {
    finding.labels =
        comm.gather(find_consensus(comm, best_labels(trials, rules::kVoters), clusters, rules::kConsensusStarts));
    broad_graph(walk, options).polish(finding.labels, clusters, finding.resolution, rules::kLeastBorderGain);
    std::copy_n(finding.labels.begin() + walk.points().partition().mine().begin, own.size(), own.begin());
  }
  if (std::ssize(trials) >= rules::kLeastWitnesses)
    finding.agreement = comm.gather(measure_agreement(comm, own, best_labels(trials, rules::kWitnesses), clusters));
  return finding;
}

/// With one cluster, or every setting given, there is nothing to choose.
Finding only_candidate(const AlphaWalk& walk, const ClusterOptions& options) {
  Finding finding;
  const int clusters = *options.clusters;
  finding.candidates = {{walk.model(0).alpha.value_or(0), options.affinity.value_or(rules::kJudge), clusters,
                         options.eigenvectors.value_or(clusters), NAN, NAN}};
  finding.resolution = rules::first_resolution(clusters);
  return finding;
}

}  // namespace

Finding explore(Job& job, AlphaWalk& walk, ClusterOptions options) {
  const ClusterOptions given = options;
  UnionSearch search(job, walk, given);
  std::optional<Finding> clean;
  ClusterCount count{{{1, 0}}, NAN};
  if (!given.clusters) {
    const Index slots = walk.points().partition().rows();
    const auto most =
        std::min<Index>({given.max_clusters, given.eigenvectors.value_or(given.max_clusters), slots / 3});
    if (most < 2) {
      job.comm.warn(Note::Topic::unclear_count,
                    fmt::format("{} distinct points{} are too few to estimate k, so it is 1; give `clusters`",
                                slots, given.eigenvectors == 1 ? " and one eigenvector" : ""));
    } else {
      walk.walk([&](std::size_t step) {
        return (clean = search.look(step)) ? std::nullopt : std::optional<double>(NAN);
      });
      if (clean) return std::move(*clean);
      count = estimate_count(job, walk, given, most);
    }
    options.clusters = count.evidence[0].clusters;
  }
  Finding finding;
  if (options.clusters == 1 || (options.eigenvectors && options.affinity && walk.size() == 1)) {
    finding = only_candidate(walk, options);
  } else {
    Pool pool(job, walk, options);
    const bool may_leap = given.clusters && walk.points().partition().rows() >= rules::kLeastExploredLocally;
    bool leaps = false;
    walk.walk([&](std::size_t step) -> std::optional<double> {
      if (given.clusters && (clean = search.look(step))) return std::nullopt;
      const double misfit = pool.add(step);
      leaps = may_leap && step == 0 && pool.agreement() >= rules::kLeastAgreementToLeap;
      return leaps ? std::nullopt : std::optional(misfit);
    });
    if (const std::size_t step = leaps ? walk.last_sparse_step() : 0; step > 0) {
      walk.finish(step, options.search);
      if (!(clean = search.look(step))) pool.add(step);
    }
    if (clean) return std::move(*clean);
    pool.add_fused();
    finding = decide(job, walk, options, pool);
  }
  if (!given.clusters) finding.counts = std::move(count.evidence);
  finding.persistence = count.persistence;
  return finding;
}

}  // namespace ensc
