#include "parallel/memory.hpp"

#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "parallel/cgroup.hpp"

namespace ensc {
namespace {

namespace fs = std::filesystem;

/// Each thread reserves address space for a stack and a heap of its own.
constexpr double kReservedPerThread = 80e6;

/// The bytes on a line such as "MemAvailable: 123 kB".
double proc_bytes(const char* path, std::string_view key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (double kilobytes = 0; word == key && file >> kilobytes) return 1024 * kilobytes;
  }
  return otherwise;
}

double unused_limit(decltype(RLIMIT_AS) resource, std::string_view used) {
  rlimit limit{};
  getrlimit(resource, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return HUGE_VAL;
  return std::max(static_cast<double>(limit.rlim_cur) - proc_bytes("/proc/self/status", used, 0), 0.0);
}

}  // namespace

std::string readable_bytes(double bytes) {
  if (bytes >= 1e12) return fmt::format("{:.1f} TB", bytes / 1e12);
  return bytes >= 1e9 ? fmt::format("{:.1f} GB", bytes / 1e9) : fmt::format("{:.0f} MB", std::ceil(bytes / 1e6));
}

void require_memory(const Communicator& comm, MemoryNeed need, std::string_view remedy) {
  const auto check = [&](double needed, double there, std::string_view what, std::string_view advice) {
    if (needed > there)
      refuse("the job needs {} of {}, but there is {}; {}", readable_bytes(needed), what, readable_bytes(there),
             advice);
  };
  comm.together([&] {
    const bool shared = comm.node_size() > 1;
    check(need.per_node(comm.node_size()), proc_bytes("/proc/meminfo", "MemAvailable:", HUGE_VAL),
          "memory per node", remedy);
    check(need.per_node(comm.node_size()), cgroup_free_memory(),
          "memory per node within its cgroup limit (Slurm's --mem)", remedy);
    check(need.shared + need.per_rank + kReservedPerThread * comm.threads(), unused_limit(RLIMIT_AS, "VmSize:"),
          "memory per rank within its address-space limit (ulimit -v)", remedy);
    check((shared ? 0 : need.shared) + need.per_rank, unused_limit(RLIMIT_DATA, "VmData:"),
          "memory per rank within its data limit (ulimit -d)", remedy);
    if (shared && need.shared > 0)
      check(need.shared, static_cast<double>(fs::space("/dev/shm").available), "shared memory in /dev/shm",
            "enlarge it, or run one rank per node, with `threads`");
  });
}

}  // namespace ensc
