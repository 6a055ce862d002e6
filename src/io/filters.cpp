#include "io/filters.hpp"

#include <libdeflate.h>

#include <array>
#include <cerrno>
#include <memory>
#include <utility>

extern "C" {
#include <lzf.h>
}

namespace ensc::h5 {
namespace {

constexpr H5Z_filter_t kLzf = 32000;

std::size_t lzf_filter(unsigned flags, std::size_t count, const unsigned* values, std::size_t stored_bytes,
                       std::size_t* buffer_bytes, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  // h5py records the chunk's size, but earlier filters may have added to it.
  for (std::size_t room = count >= 3 && values[2] > 0 ? values[2] : *buffer_bytes; room < 1ULL << 32U; room *= 2) {
    void* out = H5allocate_memory(room, false);
    if (out == nullptr) break;
    if (const unsigned size = lzf_decompress(*buffer, stored_bytes, out, room); size > 0) {
      H5free_memory(std::exchange(*buffer, out));
      *buffer_bytes = room;
      return size;
    }
    const bool too_small = errno == E2BIG;
    H5free_memory(out);
    if (!too_small) break;
  }
  return 0;
}

}  // namespace

std::vector<Filter> filters_of(hid_t creation) {
  std::vector<Filter> filters;
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 80> name{};
    const H5Z_filter_t id =
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    filters.push_back({id, name.data()});
  }
  return filters;
}

void register_lzf() {
  static const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kLzf, 0, 1, "lzf", nullptr, nullptr, lzf_filter};
  H5Zregister(&filter);
}

bool can_decode(std::span<const Filter> filters) {
  const bool shuffled = filters.size() == 2 && filters[0].id == H5Z_FILTER_SHUFFLE;
  return (filters.size() == 1 || shuffled) &&
         (filters.back().id == H5Z_FILTER_DEFLATE || filters.back().id == kLzf);
}

bool decode_chunk(std::span<const Filter> filters, const Bytes& stored, std::size_t item_bytes, Bytes& chunk) {
  if (filters.back().id == kLzf) {
    if (lzf_decompress(stored.data(), stored.size(), chunk.data(), chunk.size()) != chunk.size()) return false;
  } else {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), chunk.data(), chunk.size(),
                                   nullptr) != LIBDEFLATE_SUCCESS)
      return false;
  }
  if (filters.size() == 1 || item_bytes == 1) return true;
  const Bytes shuffled = chunk;
  const std::size_t items = chunk.size() / item_bytes;
  for (std::size_t byte = 0; byte < item_bytes; ++byte) {
    const std::byte* from = &shuffled[byte * items];
    std::byte* to = &chunk[byte];
    for (std::size_t item = 0; item < items; ++item) to[item * item_bytes] = from[item];
  }
  return true;
}

}  // namespace ensc::h5
