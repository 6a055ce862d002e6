#pragma once

#include <mutex>

#include "base/sparse.hpp"
#include "points/held/points.hpp"

namespace ensc {

/// Collects the nonzeros of the pieces that a rank reads, in any order.
class SparseHolder {
 public:
  /// Thread safe.
  void add(const Piece& piece);
  /// Collective. Gives every node the rows of all ranks, in the type and shape of the points' atoms.
  void fill(const Communicator& comm, Points& points);

 private:
  std::mutex mutex_;
  std::vector<std::vector<Entry>> parts_;
};

}  // namespace ensc
