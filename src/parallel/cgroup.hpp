#pragma once

#include <filesystem>

// The limits of this process's control groups and their ancestors, in version 1 or 2. Each is infinite if there is
// none. `root` stands for "/".
namespace ensc {

/// The bytes that may still be taken. Cached files and reclaimable slabs do not count as held, since the kernel
/// drops them on demand.
double cgroup_free_memory(const std::filesystem::path& root = "/");

/// The processor time allowed, in cores.
double cgroup_cores(const std::filesystem::path& root = "/");

}  // namespace ensc
