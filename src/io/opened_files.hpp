#pragma once

#include <string>
#include <vector>

// The files that this process has read from, including those behind links and virtual datasets.
namespace ensc {

/// Notes the file's size and time of change, if it is new. Any thread may call it.
void remember_opened(const std::string& file);

std::vector<std::string> files_opened();

/// Refuses if one has been written to or replaced since it was first opened.
void require_opened_files_unchanged();

}  // namespace ensc
