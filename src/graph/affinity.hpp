#pragma once

#include "graph/graph.hpp"

namespace ensc {

/// The graph of this rank's coefficient rows, whose columns are vertices too. Collective.
/// Magnitudes are rounded to float32 first, so that the solver's last bits decide no tie.
Graph build_affinity(const Communicator& comm, const Partition& partition, const SparseRows& coefficients,
                     Affinity affinity);

}  // namespace ensc
