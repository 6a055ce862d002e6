#pragma once

#include <mpi.h>

#include <cmath>

#include "ensc/results.hpp"

// Scoring a result against known labels.
namespace ensc {

struct Truth {
  std::vector<Id> classes;  ///< per point, an index into `names`; -1 is missing
  std::vector<std::string> names;
};

/// Agreement between clusters and known classes, over the points that have a class.
struct Scores {
  Index scored = 0;
  Index missing = 0;    ///< points without a class
  double accuracy = 0;  ///< the share that is right under the best one-to-one matching; unassigned points are wrong
  double nmi = 0;       ///< mutual information over the arithmetic mean of the entropies
  double ari = 0;       ///< the adjusted Rand index; like nmi, it takes unassigned points as one more cluster
};

Scores score_labels(std::span<const Id> labels, std::span<const Id> classes);

/// Over the points that have a class and a row that is not empty.
struct Preservation {
  double preserving_share = 0;  ///< that use their own class only
  double outside_mass = 0;      ///< the mean share of a row's l1 norm that lies in other classes
};

/// What the theory says of one point. Its oracle point delta is taken over the other points of its own class.
struct Guarantee {
  double oracle_cosine =
      NAN;                   ///< lambda / |delta|: the cosine of the oracle region's half-angle; NaN if not checked
  double own_coherence = 0;  ///< kappa: the largest cosine between delta and another point of the class
  double other_coherence = 0;  ///< the largest with a point of another class
  bool lemma_holds = false;    ///< no point of another class lies in the oracle region (Lemma 3.1)
  bool theorem_holds = false;  ///< the sufficient condition of Theorem 3.3

  [[nodiscard]] bool checked() const { return !std::isnan(oracle_cosine); }
};

/// The parts that a result has.
struct StoredResult {
  std::vector<Id> labels;
  std::optional<std::uint64_t> input_identity;  ///< a prediction of format 1 has none
  std::optional<Coefficients> coefficients;
  std::optional<SparseRows> affinity;  ///< this rank's rows; if absent, that of `sym` is used
};

/// The figures that those parts allow.
struct Evaluation {
  std::optional<Scores> scores;
  std::optional<Preservation> preservation;
  std::vector<double> connectivity;   ///< one figure for each class
  std::vector<Guarantee> guarantees;  ///< one for each point, with `theory`
};

/// Collective. Refuses a result of other data.
Evaluation evaluate(MPI_Comm comm, const PointSource& points, const Truth& truth, const StoredResult& result,
                    bool theory = false, const RunOptions& run = {});

}  // namespace ensc
