#pragma once

#include "parallel/row_router.hpp"
#include "solve/orgen/solution.hpp"

namespace ensc {

/// Takes solutions to the ranks that own their rows.
class SolutionRouter {
 public:
  SolutionRouter(const Communicator& comm, const Partition& partition)
      : router_(comm, partition), own_(partition.mine().size()) {}

  [[nodiscard]] const Partition& partition() const { return router_.partition(); }

  void send(Index row, Solution solution) {
    router_.send(
        row, [&](Index local) { own_[local] = std::move(solution); }, [&](Bytes& bytes) { solution.pack(bytes); });
  }

  /// Collective. Those of this rank's rows; a row that got none has an empty one.
  std::vector<Solution> deliver() {
    router_.deliver([&](Index local, ByteReader& reader) { own_[local] = Solution::unpack(reader); });
    return std::move(own_);
  }

 private:
  RowRouter router_;
  std::vector<Solution> own_;
};

/// Collective. Moves each solution to row rows[its slot], one of `count`, and returns those that this rank then
/// owns. Their slots are their new rows.
inline std::vector<Solution> reorder(const Communicator& comm, std::vector<Solution> solutions,
                                     std::span<const Id> rows, Index count) {
  SolutionRouter router(comm, Partition(comm, count));
  for (Solution& solution : solutions) {
    const Id row = rows[place(solution.facts.slot)];
    solution.facts.slot = slot_at(row);
    router.send(row, std::move(solution));
  }
  solutions = std::vector<Solution>();
  return router.deliver();
}

}  // namespace ensc
