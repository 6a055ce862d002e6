#include "io/hdf5/sniff.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/fail.hpp"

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

std::string read_head(const std::string& file) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) refuse("cannot open {}: {}; check the path", file, error.message());
  if (!is_regular_file(status)) refuse("{} is a folder or a device, not an HDF5 file; name the file itself", file);
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse("cannot open {}: {}; check its permissions", file, std::strerror(errno));
  std::string head(512, '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  if (head.empty()) refuse("{} is empty, not an HDF5 file; copy or write it again", file);
  return head;
}

bool is_text(std::string_view head) {
  const bool is_utf16 = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  return is_utf16 || (head.find('\0') == std::string::npos && !head.starts_with("\x89HDF"));
}

void refuse_file(const std::string& file, std::string_view head, const std::string& cause) {
  const auto convert_if = [&](bool is, std::string_view what) {
    if (is) refuse("{} is {}, not an HDF5 file; convert it with: {}", file, what, convert_command(file));
  };
  convert_if(head.starts_with("PK\x03\x04"), "a zip archive");
  convert_if(head.starts_with("\x1F\x8B"), "compressed");
  convert_if(head.starts_with("MATLAB 5"), "a MATLAB v5 or v7 file, saved without -v7.3");
  if (head.starts_with("\x89HDF") || head.starts_with("MATLAB"))
    refuse("cannot open {}: {}; it is damaged or still being written, so copy or write it again", file, cause);
  convert_if(is_text(head), "text");
  refuse("{} is not an HDF5 file that can be opened ({}); save the matrix with h5py, or MATLAB's -v7.3", file,
         cause);
}

}  // namespace ensc
