#pragma once

#include "cluster/subspaces/subspaces.hpp"
#include "points/source/in_memory.hpp"

namespace ensc {

/// An even sample of each group.
Groups choose_exemplars(const Atoms& atoms, const Groups& groups);

/// Collective. All the points of the groups, labelled by the group's number.
Exemplars exemplars_of(const Communicator& comm, const Atoms& atoms, const Groups& groups,
                       std::span<const double> confidence);

/// It must not outlive them.
std::unique_ptr<PointSource> source_of(const Exemplars& exemplars, Index dimension);

}  // namespace ensc
