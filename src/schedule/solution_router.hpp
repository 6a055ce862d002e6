#pragma once

#include "comm/row_router.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// Takes solutions to the owners of their slots.
class SolutionRouter {
 public:
  SolutionRouter(const Communicator& comm, const Partition& partition)
      : router_(comm, partition), own_(partition.mine().size()) {}

  [[nodiscard]] const Partition& partition() const { return router_.partition(); }
  void send(Solution solution) {
    router_.send(
        solution.facts.slot, [&](Index local) { own_[local] = std::move(solution); },
        [&](Bytes& bytes) { solution.pack(bytes); });
  }
  /// Collective. Those of this rank's slots; a slot that got none has an empty one.
  std::vector<Solution> deliver() {
    router_.deliver([&](Index local, ByteReader& reader) { own_[local] = Solution::unpack(reader); });
    return std::move(own_);
  }

 private:
  RowRouter router_;
  std::vector<Solution> own_;
};

/// Collective. Gives each solution the slot numbers[its slot], one of `count`, and returns those that this rank
/// then owns.
inline std::vector<Solution> renumber_slots(const Communicator& comm, std::vector<Solution> solutions,
                                            std::span<const Id> numbers, Index count) {
  SolutionRouter router(comm, Partition(comm, count));
  for (Solution& solution : solutions) {
    solution.facts.slot = numbers[solution.facts.slot];
    router.send(std::move(solution));
  }
  solutions = std::vector<Solution>();
  return router.deliver();
}

}  // namespace ensc
