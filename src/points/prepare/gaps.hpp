#pragma once

#include "ensc/options.hpp"
#include "ensc/source.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Where a source lacks values.
struct Gaps {
  std::vector<Id> empty_features;  ///< that no point has
  std::vector<Id> missing_points;  ///< that lack all the other features, or any of them with Missing::skip
  Index flat_pixels = 0;  ///< among those: pixels of a cube with one value in eight or more bands, and no other
  bool flat_are_zero = true;
  std::uint64_t identity = 0;  ///< the source's hash, which the same pass gives
};

/// Collective. Refuses a partly missing point unless it is to be skipped. With `needed`, only those features count,
/// and none is taken for empty.
Gaps find_gaps(const Communicator& comm, const PointSource& source, Missing missing,
               const std::vector<bool>* needed);

}  // namespace ensc
