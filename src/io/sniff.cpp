#include "io/sniff.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/fail.hpp"

namespace ensc {
namespace {

/// One word for a shell.
std::string shell_word(const std::string& text) {
  std::string result = text.starts_with('-') ? "'./" : "'";
  for (const char letter : text) result += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return result + "'";
}

}  // namespace

std::string convert_command(const std::string& file) {
  return fmt::format("ensc-convert {} -o {}", shell_word(file), shell_word(file + ".h5"));
}

FileKind sniff(const std::string& file) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) refuse("cannot open {}: {}; check the path", file, error.message());
  if (!is_regular_file(status)) refuse("{} is a folder or a device, not an HDF5 file; name the file itself", file);
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse("cannot open {}: {}; check its permissions", file, std::strerror(errno));
  std::string head(512, '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  if (head.empty()) refuse("{} is empty, not an HDF5 file; copy or write it again", file);
  if (head.starts_with("\x89HDF")) return FileKind::hdf5;
  if (head.starts_with("MATLAB 5")) return FileKind::old_matlab;
  if (head.starts_with("MATLAB")) return FileKind::matlab;
  if (head.starts_with("HDF5-based Julia") || head.starts_with("Julia data file")) return FileKind::julia;
  if (head.starts_with("\x93NUMPY")) return FileKind::npy;
  if (head.starts_with("PK\x03\x04")) return FileKind::npz;
  if (head.starts_with("\x1F\x8B")) return FileKind::gzip;
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return FileKind::text;  // UTF-16
  return head.find('\0') == std::string::npos ? FileKind::text : FileKind::other;
}

void refuse_file(const std::string& file, FileKind kind, const std::string& cause) {
  const auto convert = [&](std::string_view what) {
    refuse("{} is {}, not an HDF5 file; convert it with: {}", file, what, convert_command(file));
  };
  if (kind == FileKind::npz) convert("a zip archive");
  if (kind == FileKind::gzip) convert("compressed");
  if (kind == FileKind::text) convert("text");
  if (kind == FileKind::old_matlab) convert("a MATLAB v5 or v7 file, saved without -v7.3");
  switch (kind) {
    case FileKind::other:
      refuse("{} is not an HDF5 file that can be opened ({}); save the matrix with h5py, or MATLAB's -v7.3", file,
             cause);
    default:
      refuse("cannot open {}: {}; it is damaged or still being written, so copy or write it again", file, cause);
  }
}

}  // namespace ensc
