#pragma once

#include "ensc/source.hpp"
#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Refuses a source that is empty or past the limits on points and features.
void require_supported_shape(const PointSource& source);

/// What a piece's values are like.
struct Survey {
  std::uint64_t unfit_types = 0;  ///< bit t is set if Stored t would change a value
  /// Summed over the pieces, a hash of the values that does not depend on type, layout or sparsity.
  std::uint64_t hash = 0;
  Index nonzeros = 0;
  bool has_missing = false;
};

/// Refuses a piece with an infinite value.
Survey survey(const PointSource& source, const Piece& piece);

std::uint64_t identity_of(const PointSource& source, std::uint64_t summed_hashes);

/// Collective. From each rank's sum of hashes.
std::uint64_t identity_of(const Communicator& comm, const PointSource& source, std::uint64_t own_hashes);

/// Collective. Reads a source for its identity alone.
std::uint64_t identity_of(const Communicator& comm, const PointSource& source);

/// Collective. Every node reads all of the source, and it is refused unless they find the same values.
void require_same_on_nodes(const Communicator& comm, const PointSource& source);
/// The same by a hash of a part that they have read.
void require_same_on_nodes(const Communicator& comm, const PointSource& source, std::uint64_t hash);

}  // namespace ensc
