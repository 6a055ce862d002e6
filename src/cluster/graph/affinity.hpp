#pragma once

#include "cluster/graph/graph.hpp"
#include "points/held/slots.hpp"
#include "solve/orgen/solution.hpp"

namespace ensc {

/// A view of the coefficient rows of this rank's vertices.
struct CoefficientRows {
  struct Row {
    std::span<const Id> atoms;
    std::span<const double> values;
  };
  std::function<Row(Index)> row;
  const Slots* slots = nullptr;  ///< the vertices; null if those are the atoms themselves

  static CoefficientRows of(const std::vector<Solution>& solutions, const Slots* slots) {
    return {[&solutions](Index i) { return Row{solutions[i].atoms, solutions[i].values}; }, slots};
  }
  static CoefficientRows of(const SparseRows& rows) {
    return {[&rows](Index i) { return Row{rows.indices_of(i), rows.values_of(i)}; }};
  }
};

/// Which coefficients link points.
enum class Signs { both, positive };

/// Collective. The positive weights of the links from each of this rank's vertices. Magnitudes are rounded to
/// float32 first, so that the solver's last bits decide no tie.
SparseRows links_of(const Communicator& comm, const Partition& partition, const CoefficientRows& rows,
                    Affinity affinity, Signs signs = Signs::both);

struct WeightedLinks {
  const SparseRows& links;
  double weight = 1;
};

/// Collective. The sum of the links, each shared between its two directions.
Graph graph_of(const Communicator& comm, const Partition& partition, const std::vector<WeightedLinks>& parts);

}  // namespace ensc
