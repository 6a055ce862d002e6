#include "io/output/permissions.hpp"

#include <sys/xattr.h>

namespace ensc {

mode_t no_more_readable_than(const std::vector<std::string>& inputs, mode_t mode, gid_t group) {
  for (const std::string& input : inputs) {
    struct stat status {};
    if (stat(input.c_str(), &status) != 0) continue;
    const bool others_read = (status.st_mode & S_IROTH) != 0;
    // With an access list, the group's bits only cap the list's entries.
    const bool has_list = getxattr(input.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
    const bool group_reads = status.st_gid == group && !has_list ? (status.st_mode & S_IRGRP) != 0 : others_read;
    mode &= ~static_cast<mode_t>((others_read ? 0 : S_IRWXO) | (group_reads ? 0 : S_IRWXG));
  }
  return mode;
}

}  // namespace ensc
