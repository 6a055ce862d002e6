#include "parallel/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>

namespace ensc {
namespace {

namespace fs = std::filesystem;

/// The least of limit(folder, version) over the groups of a controller.
double least_limit(const fs::path& root, const std::string& controller,
                   const std::function<double(const fs::path&, int)>& limit) {
  double least = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    const int version = controllers.empty() ? 2 : 1;
    if (version == 1 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    for (fs::path path = fs::path(group).relative_path();; path = path.parent_path()) {
      // Controllers that share a mount may be listed in another order than its name has, so each has a link too.
      for (const std::string& mount : {controllers, version == 1 ? controller : controllers})
        least = std::min(least, limit(root / "sys/fs/cgroup" / mount / path, version));
      if (path.empty()) break;
    }
  }
  return least;
}

/// A file's first word. "No limit" is spelt "max" or -1.
double first_number(const fs::path& path, double otherwise) {
  double number = 0;
  return std::ifstream(path) >> number && number >= 0 ? number : otherwise;
}

}  // namespace

double cgroup_free_memory(const fs::path& root) {
  return least_limit(root, "memory", [](const fs::path& group, int version) {
    const double limit = first_number(group / (version == 2 ? "memory.max" : "memory.limit_in_bytes"), HUGE_VAL);
    if (limit >= 0x1p62) return HUGE_VAL;
    double held = first_number(group / (version == 2 ? "memory.current" : "memory.usage_in_bytes"), 0);
    held -= first_number(group / "memory.kmem.usage_in_bytes", 0);  // version 1 does not tell its slabs apart
    const std::string prefix = version == 2 ? "" : "total_";
    std::ifstream statistics(group / "memory.stat");
    std::string name;
    for (double bytes = 0; statistics >> name >> bytes;) {
      if (name == prefix + "active_file" || name == prefix + "inactive_file" || name == "slab_reclaimable")
        held -= bytes;
    }
    return std::clamp(limit - held, 0.0, limit);
  });
}

double cgroup_cores(const fs::path& root) {
  return least_limit(root, "cpu", [](const fs::path& group, int version) {
    if (version == 1)
      return first_number(group / "cpu.cfs_quota_us", HUGE_VAL) / first_number(group / "cpu.cfs_period_us", 1);
    double quota = 0;
    double period = 0;
    return std::ifstream(group / "cpu.max") >> quota >> period ? quota / period : HUGE_VAL;
  });
}

}  // namespace ensc
