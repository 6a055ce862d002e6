#pragma once

#include "core/point_source.hpp"
#include "metrics/preservation.hpp"
#include "metrics/scores.hpp"
#include "metrics/theory.hpp"

namespace ensc {

/// The parts that a result has.
struct StoredResult {
  std::vector<Id> labels;
  std::optional<std::uint64_t> input_identity;  ///< a prediction of format 1 has none
  std::optional<Coefficients> coefficients;
  std::optional<SparseRows> affinity;  ///< if absent, that of `sym` is used
};

/// What those parts allow.
struct Evaluation {
  std::optional<Scores> scores;
  std::optional<Preservation> preservation;
  std::vector<double> connectivity;
  std::vector<Guarantee> guarantees;
};

/// Collective. Refuses a result of other data.
Evaluation evaluate(const Communicator& comm, const PointSource& source, const Truth& truth,
                    const StoredResult& result, bool theory);

}  // namespace ensc
