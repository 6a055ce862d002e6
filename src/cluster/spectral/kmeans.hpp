#pragma once

#include "parallel/partition.hpp"

namespace ensc {

/// Clusters the directions of a distributed matrix's rows. Returns the labels of all rows; zero rows get -1.
/// Collective, with the same result on any ranks. No cluster is empty if there are as many nonzero rows.
///
/// The restarts (greedy k-means++, then Lloyd) run on a sample and are shared among the ranks. The best one is then
/// refined on all rows.
std::vector<Id> cluster_directions(const Communicator& comm, const Partition& partition, const Matrix& rows,
                                   Index clusters, int restarts, std::uint64_t seed);

}  // namespace ensc
