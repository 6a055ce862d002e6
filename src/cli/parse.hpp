#pragma once

#include <span>

#include "cli/settings.hpp"

namespace ensc::cli {

/// Reads a command line, without the program's name, and any configuration file. Refuses bad usage.
Settings parse(std::span<const std::string> arguments);

}  // namespace ensc::cli
