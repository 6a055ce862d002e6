#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ensc/options.hpp"
#include "ensc/source.hpp"
#include "ensc/types.hpp"

// Members marked "own" hold this rank's share: consecutive points, in input order and rank order.
// Everything else is the same on all ranks.
namespace ensc {

/// The options that prepared the values, and what they fitted.
struct FeaturePreparation {
  PrepareOptions options;
  double total = 0;  ///< the sum that log-counts gives each point
  /// For each feature of the input, a value becomes (value - offset) * factor. Empty where the transform has none.
  Vector offsets;
  Vector factors;
  std::vector<Id> kept;  ///< the features that remain, ascending; empty if all do
  /// After tfidf, each point was scaled to unit length. That is skipped where only directions count afterwards.
  bool unit_rows = false;
};

/// What was done to the points before they were scaled to unit length.
struct Preprocessing {
  Index features = 0;                      ///< how many the input has
  Matrix projection;                       ///< kept features x reduced; empty without `reduce`
  Vector mean;                             ///< the projected points' mean; empty without `affine`
  double radius = 1;                       ///< their RMS distance from the mean
  std::vector<std::string> feature_names;  ///< empty unless the input names them

  FeaturePreparation prepared{};

  [[nodiscard]] Index kept_features() const { return prepared.kept.empty() ? features : std::ssize(prepared.kept); }
  /// The dimension of the points that it gives.
  [[nodiscard]] Index dimension() const {
    return (projection.size() > 0 ? projection.cols() : kept_features()) + (mean.size() > 0 ? 1 : 0);
  }
};

/// One phase of a job on one rank.
struct PhaseCost {
  double seconds = 0;
  double waiting_seconds = 0;
  double messages = 0;
  double bytes = 0;
};

struct Phase {
  std::string name;
  std::vector<PhaseCost> ranks;
};

using Attribute = std::variant<Index, double, std::string, std::vector<Index>>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

/// What every result records of its job and its input.
struct JobRecord {
  std::string command;                   ///< "cluster", "solve", "predict" or "regress"
  Attributes settings;                   ///< each option as used, by its name
  std::uint64_t input_identity = 0;      ///< a hash of the input's values
  std::vector<std::string> point_names;  ///< on rank 0, if the input has any
  Index grid_columns = 0;                ///< if the points are the pixels of a cube
  std::vector<Index> feature_shape;      ///< each point's shape, if it was flattened
  std::vector<Phase> phases;
};

struct Coefficients : JobRecord {
  Index targets = 0;
  Index atoms = 0;
  Index first = 0;                ///< the first own target
  SparseRows rows;                ///< own
  std::vector<double> gamma;      ///< own
  std::vector<double> violation;  ///< own: of the optimality conditions
  std::vector<double> residual;   ///< own: |b - A c|
  std::vector<Id> rounds;         ///< own
  std::vector<Id> same_as;        ///< own: each point's first copy; empty after regress()

  Model model;  ///< as used
  Index nonzeros = 0;
  double worst_violation = 0;
  Preprocessing preprocessing;
  bool converged = true;     ///< the worst violation is at most 1e-6
  Index missing_points = 0;  ///< targets with no value in any feature, whose rows are empty
  /// After a local search, violations are measured on a sample and are NaN elsewhere, and `converged` is false.
  Search search = Search::exact;
};

/// A subspace for each cluster, fitted to its preprocessed unit-length points.
struct Subspaces {
  std::vector<Id> dimensions;
  Matrix bases;  ///< orthonormal rows: those of cluster 0, then those of cluster 1, and so on
};

/// Takes a preprocessed point to its coordinates in a view: (weights * values) * axes - centre. Feature i uses row
/// i of the axes, modulo their number.
struct ViewMap {
  double count_total = 0;     ///< if positive, the values are first scaled to this sum, and become log(1 + value)
  bool by_direction = false;  ///< the weighted values are scaled to unit length
  Vector weights;
  Matrix axes;
  Vector centre;
};

/// The view that keeps the clusters furthest apart. Its exemplars vote in predict(), beside the points themselves.
struct VotingView {
  ViewMap map;
  MatrixOf<float> exemplars;  ///< their coordinates; empty if the labels come from no view
  double share = 0;           ///< of the vote
  double alpha = 0;
  double lambda = 0;
};

/// A bounded sample of the clustered points, preprocessed and at unit length. predict() expresses each new point by
/// them. One of the two matrices is empty.
struct Exemplars {
  std::vector<Id> labels;
  MatrixOf<float> dense;
  SparseRows sparse;  ///< if most values are zero
  std::vector<float> confidence;
};

/// Points placed among clusters.
struct Assignment {
  std::vector<Id> labels;             ///< one for every point; -1 is unassigned
  std::vector<double> distance;       ///< own: to the subspace of the point's cluster; NaN if unassigned
  std::vector<double> next_distance;  ///< own: to the nearest other subspace; NaN if there is none
  Index missing_points = 0;           ///< with no value (NaN) in any feature, or skipped, and so unassigned
  std::vector<double> confidence;     ///< own: from 0 to 1; higher where the label is more likely right
  Index unlike_points = 0;  ///< after predict(): further from the model's points than nearly all of those are
};

struct Prediction : Assignment, JobRecord {
  int clusters = 0;           ///< how many the model has
  bool looks_unlike = false;  ///< more points are unlike the model's than chance explains
};

/// How a candidate was made.
enum class Cutting {
  spectral,     ///< k-means on eigenvectors
  communities,  ///< the Leiden method
  fused,        ///< the consensus of cuts of all the views
  subspaces,    ///< the points lie in a clean union of subspaces, and each took its nearest
  separate      ///< the groups that are least linked in one view
};

/// One clustering that the automatic choice tried.
struct Candidate {
  double alpha = 0;  ///< of its view's solve; 0 with a fixed gamma, or OMP
  Affinity affinity;
  int clusters = 0;
  int eigenvectors = 0;  ///< the number of clusters, unless more were asked for
  double misfit = NAN;   ///< the distance to its clusters' subspaces, over that to one subspace for all points
  double score = NAN;    ///< the highest is chosen
  Cutting cutting = Cutting::spectral;
  std::string view{};  ///< whose graph was cut, or "all"
};

/// The evidence for one number of clusters.
struct CountEvidence {
  int clusters = 0;
  double score = 0;  ///< from 0 to 1: how like its clusters are to those of the numbers that the views agree on
};

/// How far a clustering can be trusted, judged without known labels.
enum class Verdict { not_assessed, no_structure, weak, fair, strong, count_not_determined };

/// A coarser or finer clustering.
struct Level {
  int clusters = 0;
  std::vector<Id> labels;  ///< one for every point
};

struct Clustering : Assignment {
  Coefficients coefficients;
  SparseRows affinity;  ///< own
  Matrix embedding;     ///< own
  Vector eigenvalues;
  Vector spectrum;  ///< the eigenvalues again, and a few more, to about three digits
  Subspaces subspaces;
  Exemplars exemplars;
  VotingView view;

  std::vector<Candidate> candidates;
  Index chosen = 0;                   ///< the candidate that gave the labels
  std::vector<CountEvidence> counts;  ///< best first; empty if the number of clusters was given
  std::vector<int> other_counts;      ///< clearly different numbers of clusters that are about as good
  bool converged = true;              ///< the eigenvectors did; the coefficients have a flag of their own
  std::vector<Level> levels;          ///< coarsest first, each nested in the one before; `labels` is among them
  double stability = NAN;  ///< from 0 to 1: how far independent cuts agree with the labels; NaN if not assessed
  std::vector<double> cluster_stability;  ///< the same for each cluster
  Verdict verdict = Verdict::not_assessed;
};

/// What predict() needs of a clustering. ensc/files.hpp reads one from a stored result.
struct FittedModel {
  Preprocessing preprocessing;
  Model model;
  Subspaces subspaces;
  std::shared_ptr<const PointSource> exemplars;  ///< null in a result of format 1, which predicts by its subspaces
  std::vector<Id> exemplar_labels;
  std::vector<float> exemplar_confidence;
  VotingView view{};
};

/// What a job would take.
struct Estimate {
  double bytes_per_node = 0;
  double seconds = 0;
  double mean_support = 0;     ///< the nonzeros a row of the coefficients
  std::vector<double> alphas;  ///< the one that the automatic choice takes, if it is left open
};

/// Such as "strong".
std::string_view name_of(Verdict verdict);
/// What it means, in plain words.
std::string_view reason_for(Verdict verdict);
/// The name, a colon and the reason.
std::string_view describe(Verdict verdict);

}  // namespace ensc
