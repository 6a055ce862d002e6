#include "io/hdf5/npy.hpp"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <regex>

#include "base/fail.hpp"
#include "base/range.hpp"
#include "io/hdf5/descriptor.hpp"

namespace ensc::h5 {
namespace {

namespace fs = std::filesystem;

/// NumPy itself reads no longer one.
constexpr std::size_t kLongestHeader = 10'000;
/// Marks a dataset whose values lie in a NumPy file.
const char* const kMark = "ensc_npy";

struct Header {
  char kind = 0;
  Index size = 0;  // in bytes, or letters
  bool is_big_endian = false;
  bool is_fortran = false;
  Shape shape;
  Index offset = 0;
};

Header read_header(const std::string& file, std::ifstream& stream) {
  std::string text(kLongestHeader, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  const std::size_t start = text.size() > 6 && text[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = std::min(start, text.size()); i > 8; --i)
    length = 256 * length + static_cast<unsigned char>(text[i - 1]);
  if (start + length > text.size())
    refuse("the header of {} is cut short or too long; save the array again with numpy.save", file);
  text = text.substr(start, length);
  std::smatch type;
  std::smatch shape;
  if (!std::regex_search(text, type, std::regex(R"('descr':\s*'([<>|=])([biufSU])(\d{1,6})')")) ||
      !std::regex_search(text, shape, std::regex(R"('shape':\s*\(([\d, L]{0,400})\))")))
    refuse("{} holds complex numbers, records, dates or Python objects, not real numbers; save a numeric array",
           file);
  Header header{type.str(2)[0],
                std::stol(type[3]),
                type[1] == ">",
                std::regex_search(text, std::regex(R"('fortran_order':\s*True)")),
                {},
                static_cast<Index>(start + length)};
  const std::regex number(R"(\d{1,18})");
  for (auto match = std::sregex_iterator(shape[1].first, shape[1].second, number); match != std::sregex_iterator();
       ++match)
    header.shape.push_back(std::stoull(match->str()));
  return header;
}

Handle type_of(const Header& header, const std::string& file) {
  if (header.kind == 'S') return text_type(header.size);
  const bool is_real = header.kind == 'f';
  const Index size = header.size;
  if (!std::has_single_bit(static_cast<std::size_t>(size)) || size > (is_real ? 16 : 8) || (is_real && size == 1))
    refuse("{} holds an unknown type of number; save it as float32 or float64", file);
  Handle type(H5Tcopy(!is_real     ? (header.kind == 'i' ? H5T_STD_I8LE : H5T_STD_U8LE)
                      : size == 16 ? H5T_NATIVE_LDOUBLE
                      : size == 8  ? H5T_IEEE_F64LE
                                   : H5T_IEEE_F32LE));
  if (!is_real) H5Tset_precision(type.id(), 8 * size);
  if (is_real && size == 2) {  // HDF5 has no name for half precision before version 1.14.4
    H5Tset_fields(type.id(), 15, 10, 5, 0, 10);
    H5Tset_size(type.id(), 2);
    H5Tset_ebias(type.id(), 15);
  }
  H5Tset_order(type.id(), header.is_big_endian ? H5T_ORDER_BE : H5T_ORDER_LE);
  return type;
}

/// NumPy's strings are UTF-32, which HDF5 lacks, so they are copied.
void copy_strings(const Header& header, const std::string& file, std::ifstream& stream, hid_t root) {
  const Index count = count_of(header.shape);
  const Index width = 4 * std::max<Index>(header.size, 1);
  std::string letters(count * width, '\0');
  stream.clear();
  stream.seekg(header.offset);
  std::u32string wide(header.size, U'\0');
  for (Index i = 0; i < count; ++i) {
    stream.read(reinterpret_cast<char*>(wide.data()), 4 * header.size);
    if (std::ranges::any_of(
            wide, [](char32_t letter) { return letter > 0x10FFFF || (letter >= 0xD800 && letter < 0xE000); }))
      refuse("{} holds strings that are not little-endian Unicode; save them again", file);
    std::ranges::copy(fs::path(wide).u8string(), letters.begin() + i * width);
  }
  const Handle type = text_type(width);
  const Handle dataset(
      H5Dcreate2(root, "X", type.id(), make_space(header.shape).id(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, letters.data());
}

Shape reversed(Shape shape) {
  std::ranges::reverse(shape);
  return shape;
}

class NpyArray final : public Array {
 public:
  NpyArray(const Object& dataset, Header header)
      : dataset_(dataset), header_(std::move(header)), file_(dataset.file(), O_RDONLY) {}

  [[nodiscard]] Shape chunk() const override {
    constexpr hsize_t long_run = 1024;
    Shape chunk(header_.shape.size(), 1);
    if (header_.is_fortran) chunk[0] = std::clamp<hsize_t>(header_.shape[0], 1, long_run);
    return chunk;
  }

  void read(const Box& box, std::span<double> out) const override {
    if (out.empty()) return;
    const auto as_stored = [&](const Shape& shape) { return header_.is_fortran ? reversed(shape) : shape; };
    std::vector<double> values(out.size() * divide_up(header_.size, sizeof(double)));
    auto* room = reinterpret_cast<std::byte*>(values.data());
    read_runs({as_stored(box.corner), as_stored(box.size)}, as_stored(header_.shape), 0, 0, room);
    (lock(), H5Tconvert(dataset_.type().id(), H5T_NATIVE_DOUBLE, out.size(), values.data(), nullptr, H5P_DEFAULT));
    double* next = out.data();
    header_.is_fortran ? copy(box.size, 0, values.data(), 1, next)
                       : (void)std::copy_n(values.data(), out.size(), next);
  }

 private:
  /// Each run takes in all the last axes that the box covers whole. `before` is its place along the earlier ones.
  void read_runs(const Box& box, const Shape& shape, std::size_t axis, Index before, std::byte*& next) const {
    const Index first =
        axis < shape.size() ? before * static_cast<Index>(shape[axis]) + static_cast<Index>(box.corner[axis]) : 0;
    const Index length = axis < shape.size() ? static_cast<Index>(box.size[axis]) : 1;
    const auto inner = [&](const Shape& lengths) {
      return count_of(
          {lengths.begin() + std::min<Index>(static_cast<Index>(axis) + 1, std::ssize(lengths)), lengths.end()});
    };
    if (inner(box.size) < inner(shape)) {
      for (Index i = 0; i < length; ++i) read_runs(box, shape, axis + 1, first + i, next);
      return;
    }
    const Index step = inner(shape) * header_.size;
    if (!file_.read_all({next, next + length * step}, header_.offset + first * step))
      dataset_.refuse_unreadable("it is cut short");
    next += length * step;
  }

  /// Turns the axes of a box in Fortran order back.
  static void copy(const Shape& size, std::size_t axis, const double* from, hsize_t step, double*& next) {
    for (hsize_t i = 0; i < size[axis]; ++i, from += step) {
      if (axis + 1 == size.size()) {
        *next++ = *from;
      } else {
        copy(size, axis + 1, from, step * size[axis], next);
      }
    }
  }

  Object dataset_;
  Header header_;
  Descriptor file_;
};

}  // namespace

Handle open_npy(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  const Header header = read_header(file, stream);
  const auto bytes =
      static_cast<double>(count_of(header.shape)) * static_cast<double>(header.size) * (header.kind == 'U' ? 4 : 1);
  if (bytes + static_cast<double>(header.offset) > static_cast<double>(fs::file_size(file)))
    refuse("{} is cut short; copy or write it again", file);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access.id(), 1 << 12, false);
  // A name below a plain file cannot exist, so HDF5 reads nothing under it.
  static std::atomic<Index> opened = 0;
  Handle root(H5Fcreate(fmt::format("{}/{}", file, opened++).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()));
  if (header.kind == 'U') {
    copy_strings(header, file, stream, root.id());
    return root;
  }
  const Handle type = type_of(header, file);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  if (bytes > 0)
    H5Pset_external(creation.id(), fs::absolute(file).c_str(), header.offset, static_cast<hsize_t>(bytes));
  const Handle dataset(H5Dcreate2(root.id(), "X", type.id(), make_space(header.shape).id(), H5P_DEFAULT,
                                  creation.id(), H5P_DEFAULT));
  const Handle mark(
      H5Acreate2(dataset.id(), kMark, H5T_NATIVE_INT8, make_space({}).id(), H5P_DEFAULT, H5P_DEFAULT));
  return root;
}

std::unique_ptr<Array> open_npy_array(const Object& dataset) {
  if (!dataset.has_attribute(kMark)) return nullptr;
  std::ifstream stream(dataset.file(), std::ios::binary);
  Header header = read_header(dataset.file(), stream);
  header.is_fortran = header.is_fortran && header.shape.size() > 1;
  return std::make_unique<NpyArray>(dataset, std::move(header));
}

}  // namespace ensc::h5
