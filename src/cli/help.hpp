#pragma once

#include <optional>
#include <span>
#include <string>

namespace ensc::cli {

/// The text that the arguments ask for, if that is all they ask: help, the version, the manual page or completion.
std::optional<std::string> requested_text(std::span<const std::string> arguments);

}  // namespace ensc::cli
