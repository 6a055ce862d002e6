#include "io/opened_files.hpp"

#include <fmt/ranges.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <mutex>

#include "core/fail.hpp"

namespace ensc {
namespace {

using Stamp = std::tuple<ino_t, off_t, time_t, long>;

Stamp stamp_of(const std::string& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::mutex stamps_mutex;
std::map<std::string, Stamp> stamps;

}  // namespace

void remember_opened(const std::string& file) {
  const std::lock_guard lock(stamps_mutex);
  if (stamps.contains(file)) return;
  if (const Stamp stamp = stamp_of(file); stamp != Stamp()) stamps[file] = stamp;  // unless it is only in memory
}

std::vector<std::string> files_opened() {
  const std::lock_guard lock(stamps_mutex);
  std::vector<std::string> files;
  files.reserve(stamps.size());
  for (const auto& [file, stamp] : stamps) files.push_back(file);
  return files;
}

std::uint64_t mark_of_opened_files() {
  const std::lock_guard lock(stamps_mutex);
  std::uint64_t mark = 0;
  for (const auto& [file, stamp] : stamps) mark += std::hash<std::string>()(fmt::format("{}", stamp));
  return mark;
}

std::uint64_t checksum_of(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> part(1 << 20);
  std::uint32_t checksum = 0;
  while (stream.read(part.data(), std::ssize(part)).gcount() > 0)
    checksum = libdeflate_crc32(checksum, part.data(), stream.gcount());
  return checksum;
}

void require_opened_files_unchanged() {
  const std::lock_guard lock(stamps_mutex);
  for (const auto& [file, stamp] : stamps) {
    if (stamp_of(file) != stamp)
      refuse("{} changed while it was read; wait until it is complete, and run again", file);
  }
}

}  // namespace ensc
