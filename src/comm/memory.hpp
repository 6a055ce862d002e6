#pragma once

#include <filesystem>

#include "comm/communicator.hpp"

namespace ensc {

/// What a job will allocate, in bytes.
struct MemoryNeed {
  double shared = 0;  ///< once per node
  double per_rank = 0;

  [[nodiscard]] double per_node(const Communicator& comm) const { return shared + per_rank * comm.node_size(); }
};

/// Refuses a job that cannot fit in a node's memory, its cgroup, a rank's address space or /dev/shm. Collective.
void require_memory(const Communicator& comm, MemoryNeed need, std::string_view remedy);

/// The least memory limit of this process's cgroups and their ancestors, or infinity. `root` stands for "/".
double cgroup_memory_limit(const std::filesystem::path& root);

/// Such as "1.5 GB".
std::string readable_bytes(double bytes);

}  // namespace ensc
