#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ensc/journal.hpp"

namespace ensc {

/// The method for ORGEN's small problem. All give the same solution.
enum class Subsolver { feature_sign, lars, gpsr };

/// Settings that change the solver's speed, never its answer.
struct SolverOptions {
  int first_active = 0;  ///< atoms in the first active set; 0 chooses by the dimension
  int active_limit = 0;  ///< most atoms in an active set, raised when it leaves no room; 0 follows the support
  Subsolver subsolver = Subsolver::feature_sign;
};

enum class Method { elastic_net, omp };

/// Minimise lambda |c|_1 + (1 - lambda)/2 |c|^2 + gamma/2 |b - A c|^2 for each target b.
struct Model {
  static constexpr double kUsualLambda = 0.9;

  /// If it is unset, cluster() may raise the usual one where nearly parallel points would give very long rows.
  std::optional<double> lambda;
  std::optional<double> alpha;  ///< gamma, as a multiple (> 1) of the least that gives a nonzero solution
  std::optional<double> gamma;  ///< one gamma for all targets, in place of alpha
  Method method = Method::elastic_net;
  int nonzeros = 10;  ///< entries per row for OMP, and for self-expression with lambda = 0
  SolverOptions solver;

  /// The lambda in force.
  [[nodiscard]] double l1_ratio() const { return lambda.value_or(kUsualLambda); }
};

enum class Transform {
  none,
  log_counts,  ///< scale each point to the median total, then take log(1 + value)
  tfidf,       ///< weigh each feature by 1 + log((1 + points) / (1 + points that have it)), then unit length
  standardize  ///< give each feature mean 0 and variance 1
};

enum class Missing { refuse, skip };

/// What is done to the values first, in this order: smoothing, the transform, the choice of features.
struct PrepareOptions {
  Transform transform = Transform::none;
  int top_features = 0;               ///< keep so many of the most variable; 0 keeps all
  int smooth = 0;                     ///< average each pixel of a cube over those within so many rows and columns
  Missing missing = Missing::refuse;  ///< for points that lack some values; skipped ones stay unassigned

  bool operator==(const PrepareOptions&) const = default;
};

enum class Search {
  exact,
  local  ///< each point may use only some thousands of atoms, near it and at random: approximate, in linear time
};

/// Self-expression. Without alpha or gamma, solve() takes alpha = 50 and cluster() chooses it.
struct SolveOptions {
  Model model;
  bool affine = false;  ///< the subspaces need not pass through the origin
  int reduce = 0;       ///< project onto this many uncentred principal axes first; 0 keeps the features
  std::uint64_t seed = 0;
  Search search = Search::exact;
  PrepareOptions prepare{};
};

/// How coefficient rows become a graph.
struct Affinity {
  enum class Kind { sym, top, knn };
  Kind kind = Kind::sym;
  int count = 0;  ///< the K of top:K and knn:K

  /// Reads "sym", "top:K" or "knn:K".
  static Affinity parse(std::string_view text);
  [[nodiscard]] std::string name() const;
  bool operator==(const Affinity&) const = default;
};

/// Whatever is left unset is chosen from the data, without labels.
struct ClusterOptions : SolveOptions {
  std::optional<int> clusters;
  int max_clusters = 200;  ///< bounds the estimate when `clusters` is unset
  std::optional<Affinity> affinity;
  std::optional<int> eigenvectors;  ///< asks for the plain spectral step, with so many
  int restarts = 20;                ///< k-means starts so many times
};

enum class Penalty { elastic_net, min_norm, lp };

/// Minimise penalty(c) + gamma/2 |b - A c|^2 for each target b.
struct RegressOptions {
  Model model;  ///< `nonzeros` serves p = 0; `method` is not used
  Penalty penalty = Penalty::elastic_net;
  double p = 2;            ///< the power in Penalty::lp: 0 to infinity
  bool normalize = false;  ///< scale atoms and targets to unit length
};

struct Progress {
  std::string_view task;
  std::int64_t done = 0;
  std::int64_t total = 0;
};

/// One line about a decision or a doubt. It is valid during the callback only. Like the message of an Error, it
/// puts the name of an option between backquotes.
struct Note {
  enum class Severity { info, warning };
  /// What a program may want to act on.
  enum class Topic {
    other,
    not_converged,
    swamping_feature,
    unclear_count,
    absent_features,
    inconsistent_system,
    old_model,
    unlike_points,
    long_job,
    raw_values,
    lopsided_cut,
    unused_input

  };

  std::string_view line;
  Severity severity = Severity::info;
  Topic topic = Topic::other;

  [[nodiscard]] std::string_view text() const { return line; }
};

/// How a job runs. The callbacks are optional, and are called on the calling thread.
struct RunOptions {
  int threads = 0;  ///< per rank; 0 shares the allowed cores among the node's ranks
  std::function<void(const Progress&)> on_progress;  ///< rank 0 only
  std::function<void(const Note&)> on_note;          ///< rank 0 only
  std::function<bool()> should_stop;  ///< true on any rank ends the job on all, with Failure::stopped
  Journal* journal = nullptr;         ///< keeps finished solves, so that a later run can resume
};

}  // namespace ensc
