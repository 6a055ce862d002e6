#pragma once

#include "core/sources.hpp"
#include "subspaces/subspaces.hpp"

namespace ensc {

/// Collective. This rank's share of an even sample of each group, labelled by the group's number.
Exemplars choose_exemplars(const Communicator& comm, const Atoms& atoms, const Groups& groups,
                           std::span<const float> confidence);

/// Collective. All ranks' shares.
Exemplars gather_exemplars(const Communicator& comm, const Exemplars& own);

/// It must not outlive them.
std::unique_ptr<PointSource> source_of(const Exemplars& exemplars, Index dimension);

}  // namespace ensc
