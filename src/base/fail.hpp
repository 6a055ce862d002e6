#pragma once

#include <fmt/format.h>

#include <utility>

#include "ensc/error.hpp"

namespace ensc {

/// Throws for bad usage or bad input. Like fail(), call it on every rank alike, or inside
/// Communicator::together() or for_each().
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Failure::bad_input, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws for a failure while running.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Failure::running, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ensc
