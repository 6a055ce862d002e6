#pragma once

#include "base/team.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// The ranks and threads of each node, as a team. Calls are collective over the whole job.
///
/// Memory is POSIX shared memory, not an MPI window: a full /dev/shm is then an error instead of an abort, and
/// releasing it needs no collective call, which matters when one rank is unwinding.
class NodeTeam final : public Team {
 public:
  explicit NodeTeam(const Communicator& comm) : comm_(comm) {}
  void for_each(Index count, const std::function<void(Index)>& work) override;

 private:
  std::shared_ptr<void> allocate_bytes(std::size_t bytes) override;

  const Communicator& comm_;
};

}  // namespace ensc
