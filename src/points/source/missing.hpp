#pragma once

#include <mutex>

#include "ensc/source.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Makes a piece's missing values zero.
void clear_missing(Piece& piece);

[[noreturn]] void refuse_all_missing(const PointSource& source);

/// Counts each point's missing values, over pieces that any rank and thread may read.
class MissingValues {
 public:
  explicit MissingValues(const PointSource& source) : source_(source) {}

  /// Each piece that has any must be counted once in the whole job.
  void count(const Piece& piece);
  /// Collective. The points that lack `least` values, by default all, ascending. Refuses one that lacks fewer.
  [[nodiscard]] std::vector<Id> points(const Communicator& comm, std::optional<Index> least = {});

 private:
  void make_room();

  const PointSource& source_;
  std::mutex mutex_;
  std::vector<Index> counts_;         // by point; empty until one is found
  std::vector<Index> last_features_;  // that are missing
};

}  // namespace ensc
