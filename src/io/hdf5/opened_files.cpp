#include "io/hdf5/opened_files.hpp"

#include <fmt/ranges.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <fstream>
#include <mutex>

#include "base/fail.hpp"

namespace ensc {

OpenedFiles::Stamp OpenedFiles::stamp_of(const std::string& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void OpenedFiles::remember(const std::string& file) const {
  const std::lock_guard lock(list_->mutex);
  if (list_->stamps.contains(file)) return;
  if (const Stamp stamp = stamp_of(file); stamp != Stamp())
    list_->stamps[file] = stamp;  // unless it is only in memory
}

std::vector<std::string> OpenedFiles::names() const {
  const std::lock_guard lock(list_->mutex);
  std::vector<std::string> files;
  files.reserve(list_->stamps.size());
  for (const auto& [file, stamp] : list_->stamps) files.push_back(file);
  return files;
}

std::uint64_t OpenedFiles::mark() const {
  const std::lock_guard lock(list_->mutex);
  std::uint64_t mark = 0;
  for (const auto& [file, stamp] : list_->stamps) mark += std::hash<std::string>()(fmt::format("{}", stamp));
  return mark;
}

std::uint64_t checksum_of_file(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> part(1 << 20);
  std::uint32_t checksum = 0;
  while (stream.read(part.data(), std::ssize(part)).gcount() > 0)
    checksum = libdeflate_crc32(checksum, part.data(), stream.gcount());
  return checksum;
}

void OpenedFiles::require_unchanged() const {
  const std::lock_guard lock(list_->mutex);
  for (const auto& [file, stamp] : list_->stamps) {
    if (stamp_of(file) != stamp)
      refuse("{} changed while it was read; wait until it is complete, and run again", file);
  }
}

}  // namespace ensc
