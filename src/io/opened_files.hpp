#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The files that this process has read from, including those behind links and virtual datasets.
namespace ensc {

/// Notes the file's size and time of change, if it is new. Any thread may call it.
void remember_opened(const std::string& file);

std::vector<std::string> files_opened();

/// A hash of their inode numbers, sizes and times of change. Nodes that see the same files on a shared file system
/// have the same mark, and those with copies of their own do not.
std::uint64_t mark_of_opened_files();

/// Of a file's bytes.
std::uint64_t checksum_of(const std::string& file);

/// Refuses if one has been written to or replaced since it was first opened.
void require_opened_files_unchanged();

}  // namespace ensc
