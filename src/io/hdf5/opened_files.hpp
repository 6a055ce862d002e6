#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace ensc {

/// The files that a job has read from, including those behind links and virtual datasets. Copies share one list,
/// and any thread may call it.
class OpenedFiles {
 public:
  /// Notes the file's size and time of change, if it is new.
  void remember(const std::string& file) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// A hash of their inode numbers, sizes and times of change. Nodes that see the same files on a shared file
  /// system have the same mark, and those with copies of their own do not.
  [[nodiscard]] std::uint64_t mark() const;
  /// Refuses if one has been written to or replaced since it was first opened.
  void require_unchanged() const;

 private:
  using Stamp = std::tuple<ino_t, off_t, time_t, long>;
  struct List {
    std::mutex mutex;
    std::map<std::string, Stamp> stamps;
  };
  static Stamp stamp_of(const std::string& file);

  std::shared_ptr<List> list_ = std::make_shared<List>();
};

/// The CRC-32 of a file's bytes.
std::uint64_t checksum_of_file(const std::string& file);

}  // namespace ensc
