#pragma once

#include "parallel/communicator.hpp"

// Comparing and combining clusterings. Each holds the labels of this rank's points: under `clusters`, or -1 for
// none. All collective, and exact on any ranks.
namespace ensc {

using OwnLabels = std::span<const Id>;

/// The clustering that the voters agree on most: k-means on their labels as indicator vectors, started from each of
/// the first `starts`. It keeps as many clusters as its start.
std::vector<Id> find_consensus(const Communicator& comm, std::span<const OwnLabels> voters, Index clusters,
                               Index starts);

/// The adjusted Rand index.
double adjusted_rand_of(const Communicator& comm, OwnLabels one, OwnLabels other, Index clusters);

/// For each point, how far its cluster is the same set of points in the other clusterings: the mean Jaccard index,
/// rescaled so that chance gives 0. Points without a label get 0.
std::vector<float> measure_agreement(const Communicator& comm, OwnLabels labels, std::span<const OwnLabels> others,
                                     Index clusters);

}  // namespace ensc
