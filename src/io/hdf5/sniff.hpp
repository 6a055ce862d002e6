#pragma once

#include <string>

namespace ensc {

/// A file's first bytes. Refuses a file that is missing, empty or not readable.
std::string read_head(const std::string& file);

bool is_text(std::string_view head);

/// The shell command that converts a file to HDF5.
std::string convert_command(const std::string& file);

/// Explains why HDF5 could not open a file, with the line that converts it if it is of a known kind.
[[noreturn]] void refuse_file(const std::string& file, std::string_view head, const std::string& cause);

}  // namespace ensc
