#pragma once

#include "base/bit_set.hpp"
#include "cluster/graph/graph.hpp"
#include "ensc/results.hpp"
#include "parallel/job.hpp"
#include "points/held/slots.hpp"

// A graph's eigenvectors in a result. Both calls are collective, and record the graph and its embedding.
namespace ensc {

/// The plain spectral step, which gives the labels of all slots. Nothing if the graph links too few points.
std::optional<std::vector<Id>> cut_spectrally(Job& job, const Slots& slots, const Graph& graph,
                                              const BitSet& linked, const ClusterOptions& options,
                                              Clustering& result);

/// For labels of all slots that were found another way.
void record_embedding(Job& job, const Slots& slots, const Graph& graph, std::span<const Id> labels,
                      ClusterOptions options, Clustering& result);

}  // namespace ensc
