#pragma once

#include "comm/communicator.hpp"

namespace ensc {

/// What a job will allocate, in bytes.
struct MemoryNeed {
  double shared = 0;  ///< once per node
  double per_rank = 0;

  MemoryNeed& operator+=(MemoryNeed more) {
    shared += more.shared;
    per_rank += more.per_rank;
    return *this;
  }
  friend MemoryNeed operator+(MemoryNeed one, MemoryNeed other) { return one += other; }
  [[nodiscard]] double per_node(const Communicator& comm) const { return shared + per_rank * comm.node_size(); }
};

/// Refuses a need that does not fit beside what is already held: in a node's memory, its cgroup, a rank's address
/// space or /dev/shm. Collective.
void require_memory(const Communicator& comm, MemoryNeed need, std::string_view remedy);

/// Such as "1.5 GB".
std::string readable_bytes(double bytes);

}  // namespace ensc
