#pragma once

#include "parallel/communicator.hpp"

namespace ensc {

/// Who owns which rows. Ranks own whole blocks, so a sum over blocks has the same terms on any number of ranks.
class Partition {
 public:
  static constexpr Index kBlock = 256;

  Partition(const Communicator& comm, Index rows)
      : rows_(rows),
        blocks_(std::max<Index>(divide_up(rows, kBlock), 1)),
        ranks_(comm.size()),
        mine_(range(comm.rank())) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Range range(int rank) const { return {first_row(rank), first_row(rank + 1)}; }
  [[nodiscard]] Range mine() const { return mine_; }
  [[nodiscard]] int owner(Index row) const { return static_cast<int>(row / kBlock * ranks_ / blocks_); }

  /// Calls `work` with each of this rank's blocks, as local row numbers. Collective, like Communicator::for_each().
  void for_blocks(const Communicator& comm, const std::function<void(Range)>& work) const {
    comm.for_each(divide_up(mine_.size(), kBlock),
                  [&](Index block) { work(block_range(block, kBlock, mine_.size())); });
  }

 private:
  [[nodiscard]] Index first_row(int rank) const {
    return std::min(divide_up(rank * blocks_, ranks_) * kBlock, rows_);
  }

  Index rows_;
  Index blocks_;
  Index ranks_;
  Range mine_;
};

}  // namespace ensc
