#include "io/sniff.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/fail.hpp"

namespace ensc {
namespace {

/// Inside single quotes, for a shell (`escape` = '\'') or MATLAB ('').
std::string single_quoted(const std::string& text, std::string_view escape) {
  std::string result = "'";
  for (const char letter : text) result += letter == '\'' ? std::string(escape) : std::string(1, letter);
  return result + "'";
}

std::string python_line(std::string_view arrays, const std::string& file) {
  return fmt::format(R"(python3 -c 'import sys, h5py, numpy; h5py.File(sys.argv[2], "x").update({})' {} {})",
                     arrays, single_quoted(file, R"('\'')"), single_quoted(file + ".h5", R"('\'')"));
}

}  // namespace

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
  return head.find('\0') == std::string::npos ? FileKind::text : FileKind::other;
}

void refuse_file(const std::string& file, FileKind kind, const std::string& cause) {
  switch (kind) {
    case FileKind::npy:
      refuse("{} is a NumPy file, not an HDF5 file; convert it with: {}", file,
             python_line("X=numpy.load(sys.argv[1])", file));
    case FileKind::npz:
      refuse(
          "{} is a zip archive, not an HDF5 file; if it is NumPy's, convert its numeric arrays with: {}", file,
          python_line(
              R"({name: array for name, array in numpy.load(sys.argv[1]).items() if array.dtype.kind in "biuf"})",
              file));
    case FileKind::text:
      refuse("{} is text, not an HDF5 file; convert CSV (raising skiprows for a header) with: {}", file,
             python_line(R"(X=numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=0))", file));
    case FileKind::old_matlab:
      refuse(
          "{} is a MATLAB v5 or v7 file, not an HDF5 file; convert it in MATLAB with: s = load({}); save({}, "
          "'-struct', 's', '-v7.3')",
          file, single_quoted(file, "''"), single_quoted(file + ".v73.mat", "''"));
    case FileKind::other:
      refuse("{} is not an HDF5 file that can be opened ({}); save the matrix with h5py, or MATLAB's -v7.3", file,
             cause);
    default:
      refuse("cannot open {}: {}; it is damaged or still being written, so copy or write it again", file, cause);
  }
}

}  // namespace ensc
