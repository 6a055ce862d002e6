#pragma once

#include "core/truth.hpp"
#include "ensc/results.hpp"
#include "graph/graph.hpp"

// How well coefficients and their graph respect known classes. Class -1 is left out. All collective.
namespace ensc {

/// Over the points that have a class and a row that is not empty.
struct Preservation {
  double preserving_share = 0;  ///< that use their own class only
  double outside_mass = 0;      ///< the mean share of a row's l1 norm that lies in other classes
};

Preservation measure_preservation(const Communicator& comm, const Coefficients& coefficients,
                                  std::span<const Id> classes);

/// For each class, the second eigenvalue of the normalised Laplacian of its own subgraph: 0 if it falls apart, and
/// NaN with fewer than two points. `affinity` holds this rank's share of the rows.
std::vector<double> measure_connectivity(const Communicator& comm, const SparseRows& affinity,
                                         std::span<const Id> classes, Index count);

}  // namespace ensc
