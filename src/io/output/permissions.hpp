#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

namespace ensc {

/// The mode that a new file would have, less all rights of its group or of others if they cannot read every input.
mode_t no_more_readable_than(const std::vector<std::string>& inputs, mode_t mode, gid_t group);

}  // namespace ensc
