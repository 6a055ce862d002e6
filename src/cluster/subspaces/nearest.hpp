#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Between the lines of two unit-length atoms, by their product.
inline double distance_at(double cosine) { return std::sqrt(std::max(2 - 2 * std::abs(cosine), 0.0)); }

/// Collective. A row for each of a few `probes`: its distances to the `count` nearest of the other `ids`, rising.
/// There must be more ids than that.
Matrix nearest_distances(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids,
                         std::span<const Id> probes, Index count);

}  // namespace ensc
