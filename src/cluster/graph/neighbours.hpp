#pragma once

#include "parallel/partition.hpp"

namespace ensc {

/// For each of this rank's rows, weight 1 on the `count` other rows with the largest positive inner product.
/// Collective. The rows travel once round the ring of ranks with their best so far, so a rank holds two shares.
SparseRows nearest_rows(const Communicator& comm, const Partition& partition, const SparseRows& rows, Index count);

}  // namespace ensc
