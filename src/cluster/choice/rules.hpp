#pragma once

#include <array>
#include <span>

#include "ensc/results.hpp"

// Every rule of the automatic choice that rests on experience, free of graphs and ranks. The benchmark's sections
// `automatic` and `cluster-count` move with them, and docs/accuracy.md explains them.
namespace ensc::rules {

// The walk over alphas.

inline constexpr std::array kAlphas{3.0, 10.0, 50.0, 200.0, 1000.0, 5000.0, 20000.0};
/// The walk goes past so many alphas only while the misfit clearly falls.
constexpr std::size_t kUsualSteps = 4;
/// Solves with more nonzeros a row neither join the fused graph nor judge candidates.
constexpr double kMostSparseSupport = 50;

/// From so many points on, the walk's solves are local, and only the chosen one is exact. In few dimensions the
/// exact search is as quick.
constexpr Index kLeastExploredLocally = 30'000;
constexpr Index kLeastLocalDimension = 32;
/// Lambda rises if the first rows are longer than this, and this many times as long as with the last of these
/// values. It takes the first that makes them short. Lambda 1 would leave such points tied.
constexpr double kLongRow = 80;
constexpr double kRidgeExcess = 8;
constexpr double kShortRow = 30;
inline constexpr std::array kRaisedLambdas{0.99,     0.999,     0.9999,     0.99999,
                                           0.999999, 0.9999999, 0.99999999, 0.999999999};

/// If the first candidates of such a large set agree this well, the walk leaps to the largest alpha with sparse
/// rows.
constexpr double kLeastAgreementToLeap = 0.6;

struct Step {
  double mean_support = 0;
  double misfit = NAN;  ///< the least among its candidates, if it has any
};

/// Whether rows of this length, as a sample foresees them, would only fit noise, at a high cost.
constexpr bool is_too_dense(double support, double last_support) {
  return support > 120 && support > 3 * last_support;
}
/// Whether a larger alpha is worth a solve.
bool walks_on(std::span<const Step> steps);

// The candidates.

struct SpectralTrial {
  Affinity affinity;
  std::vector<int> eigenvectors;
};

std::vector<SpectralTrial> spectral_trials(const ClusterOptions& options, int clusters);
/// The graphs in which to look for communities.
std::vector<Affinity> community_affinities(const ClusterOptions& options);
/// The graph that candidates are judged on, and the denser one that gives k and places the last borders.
constexpr Affinity kJudge{Affinity::Kind::top, 5};
constexpr Affinity kBroad{Affinity::Kind::top, 10};
constexpr int kResolutionTries = 7;
/// A candidate's eigenvectors get so many products with the graph. Only long thin chains need more, and those have
/// no best cut.
constexpr Index kMostTrialProducts = 400;
/// The resolution at which to start looking for so many communities.
constexpr double first_resolution(Index clusters) { return static_cast<double>(clusters) / 20; }
/// Time and memory are foreseen for so many clusters, until k is estimated.
constexpr int kUsualClusters = 20;

// The score.

struct Merits {
  double misfit = 0;
  double modularity = 0;  ///< on the judge's graph
  double balance = 0;     ///< the entropy of the clusters' sizes
  double alpha = 0;
  Affinity affinity;
};

/// Each merit counts by how far it lies from the candidates' mean, in standard deviations.
std::vector<double> scores(std::span<const Merits> candidates);

/// The best so many vote on the labels, and a few more on how stable those are.
constexpr Index kVoters = 9;
constexpr Index kConsensusStarts = 3;
constexpr Index kWitnesses = 16;
/// A candidate whose misfit is this many times the best one's is plainly wrong, and has no say.
constexpr double kHopelessMisfit = 1.25;

/// A point leaves the consensus for another cluster only if that gains this share of its volume.
constexpr double kLeastBorderGain = 0.1;

/// Labels that do not come from the eigenvectors are recorded with at most so many, since they cost N k^2.
constexpr int kMostEmbedded = 128;

// A clean union.

/// Pieces of the graph come from this resolution, and from a finer one.
constexpr double kFinerPieces = 6;
/// The walk ends once this share of the graph's weight lies within the subspaces, since predict() votes by it.
constexpr double kAmpleInside = 0.97;

// The number of clusters.

constexpr double kLeastResolution = 1.0 / 32;
/// Each has 1.41 times the resolution of the last.
constexpr Index kRungs = 19;

/// More clusters than the limit are believed only if they are all but disconnected.
constexpr double kLeastModularityPastLimit = 0.9;

/// Whether communities are more than the chance ones of a random graph, which persist too once they are tiny.
constexpr bool stands_out(double persistence, double modularity) { return modularity > 0.4 || persistence > 0.8; }

/// `persistence` is the agreement between the rungs on either side.
double rung_score(double persistence, double modularity, double resolution);

// Near copies.

constexpr Index kCopyProbes = 48;
constexpr Index kMostNearCopies = 256;
/// Between the distances to a point's last near copy and to the next point.
constexpr double kCopyJump = 3;
/// Fewer groups than this for each cluster may be the clusters themselves.
constexpr Index kLeastGroupsPerCluster = 4;

// The verdict.

constexpr int kWalkSteps = 4;
constexpr Index kLeastWitnesses = 3;

/// Whether clusters are mere patches of the one subspace that the points fill evenly, if they do.
bool are_patches(double stability, std::optional<Index> even_dimension);
/// `persistence` is that of an estimated number of clusters, and otherwise NaN.
Verdict verdict(double stability, std::optional<Index> even_dimension, double persistence = NAN);

}  // namespace ensc::rules
