#pragma once

#include "base/memory_need.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

/// Refuses a need that does not fit beside what is already held: in a node's memory, its cgroup, a rank's address
/// space or /dev/shm. Collective.
void require_memory(const Communicator& comm, MemoryNeed need, std::string_view remedy);

/// Such as "1.5 GB".
std::string readable_bytes(double bytes);

}  // namespace ensc
