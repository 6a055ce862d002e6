#pragma once

#include "ensc/options.hpp"

// The library's words, for someone at a command line.
namespace ensc::cli {

/// With each `option` of the library spelt as its flag.
std::string with_flags(std::string_view message);

/// A note with its flags, and what can be done about it.
std::string with_advice(const Note& note);

}  // namespace ensc::cli
