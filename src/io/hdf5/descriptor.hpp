#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <span>
#include <utility>

namespace ensc {

/// An open POSIX file. Calls return false on failure, and leave the cause in errno.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const std::filesystem::path& path, int flags, mode_t mode = S_IRUSR | S_IWUSR)
      : file_(open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  Descriptor(Descriptor&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(file_, other.file_);
    return *this;
  }
  ~Descriptor() {
    if (file_ >= 0) close(file_);
  }

  explicit operator bool() const { return file_ >= 0; }
  [[nodiscard]] int number() const { return file_; }
  [[nodiscard]] bool sync() const { return fdatasync(file_) == 0; }
  [[nodiscard]] bool seek(off_t offset) const { return lseek(file_, offset, SEEK_SET) == offset; }
  /// Any thread may call it. The end of the file is a failure.
  [[nodiscard]] bool read_all(std::span<std::byte> bytes, off_t offset) const {
    while (!bytes.empty()) {
      const ssize_t count = pread(file_, bytes.data(), bytes.size(), offset);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      bytes = bytes.subspan(std::max<ssize_t>(count, 0));
      offset += std::max<ssize_t>(count, 0);
    }
    return true;
  }
  [[nodiscard]] bool write_all(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(file_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) return false;
      bytes = bytes.subspan(std::max<ssize_t>(written, 0));
    }
    return true;
  }

 private:
  int file_ = -1;
};

}  // namespace ensc
