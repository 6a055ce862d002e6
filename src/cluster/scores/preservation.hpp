#pragma once

#include "cluster/graph/graph.hpp"
#include "ensc/evaluation.hpp"
#include "ensc/results.hpp"

// How well coefficients and their graph respect known classes. Class -1 is left out. All collective.
namespace ensc {

Preservation measure_preservation(const Communicator& comm, const Coefficients& coefficients,
                                  std::span<const Id> classes);

/// For each class, the second eigenvalue of the normalised Laplacian of its own subgraph: 0 if it falls apart, and
/// NaN with fewer than two points. `affinity` holds this rank's share of the rows.
std::vector<double> measure_connectivity(const Communicator& comm, const SparseRows& affinity,
                                         std::span<const Id> classes, Index count);

}  // namespace ensc
