#pragma once

#include "cluster/graph/graph.hpp"

namespace ensc {

struct Components {
  std::vector<Id> of;        ///< for every vertex of the graph
  std::vector<Index> sizes;  ///< largest first, then by first vertex
};

/// Collective.
Components find_components(const Graph& graph);

}  // namespace ensc
