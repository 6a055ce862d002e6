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
  double weight = 1;             ///< in a sum of graphs

  static CoefficientRows of(const std::vector<Solution>& solutions, const Slots& slots) {
    return {[&solutions](Index i) { return Row{solutions[i].atoms, solutions[i].values}; }, &slots};
  }
  static CoefficientRows of(const SparseRows& rows) {
    return {[&rows](Index i) { return Row{rows.indices_of(i), rows.values_of(i)}; }};
  }
};

/// The graph of the coefficients, or the sum of the graphs of several solves. Collective.
/// Magnitudes are rounded to float32 first, so that the solver's last bits decide no tie.
Graph build_affinity(const Communicator& comm, const Partition& partition, std::span<const CoefficientRows> solves,
                     Affinity affinity);

}  // namespace ensc
