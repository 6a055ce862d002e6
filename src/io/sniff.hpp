#pragma once

#include <string>

namespace ensc {

/// What a file's first bytes say that it is.
enum class FileKind { hdf5, matlab, julia, old_matlab, npy, npz, gzip, text, other };

/// Refuses a file that is missing, empty or not readable.
FileKind sniff(const std::string& file);

/// The shell command that converts a file to HDF5.
std::string convert_command(const std::string& file);

/// Explains why HDF5 could not open a file, with the line that converts it if it is of a known kind.
[[noreturn]] void refuse_file(const std::string& file, FileKind kind, const std::string& cause);

}  // namespace ensc
