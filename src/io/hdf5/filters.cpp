#include "io/hdf5/filters.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

extern "C" {
#include <lzf.h>
}

namespace ensc::h5 {
namespace {

constexpr H5Z_filter_t kLzf = 32000;
constexpr H5Z_filter_t kBlosc = 32001;
constexpr H5Z_filter_t kZstd = 32015;

/// Returns the decompressed size, or 0 if the bytes are damaged or there is too little room.
std::size_t decompress(H5Z_filter_t filter, const void* from, std::size_t size, void* to, std::size_t room) {
  std::size_t made = 0;
  switch (filter) {
    case kLzf:
      return lzf_decompress(from, size, to, room);
    case kZstd:
      made = ZSTD_decompress(to, room, from, size);
      return ZSTD_isError(made) != 0 ? 0 : made;
    case kBlosc:
      return blosc_cbuffer_validate(from, size, &made) == 0 ? std::max(blosc_decompress_ctx(from, to, room, 1), 0)
                                                            : 0;
    default:
      const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
          libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
      if (!inflater) throw std::bad_alloc();
      return libdeflate_zlib_decompress(inflater.get(), from, size, to, room, &made) == LIBDEFLATE_SUCCESS ? made
                                                                                                           : 0;
  }
}

/// A filter is not told the size of its output, so it tries ever more room.
template <H5Z_filter_t Filter>
std::size_t read_filter(unsigned flags, std::size_t /*count*/, const unsigned* /*values*/, std::size_t stored_bytes,
                        std::size_t* buffer_bytes, void** buffer) {
  for (std::size_t room = 4 * stored_bytes + 4096; (flags & H5Z_FLAG_REVERSE) != 0 && room < 1ULL << 34U;
       room *= 4) {
    const std::size_t usable = std::min<std::size_t>(room, UINT32_MAX);
    void* out = H5allocate_memory(usable, false);
    if (out == nullptr) break;
    if (const std::size_t size = decompress(Filter, *buffer, stored_bytes, out, usable); size > 0) {
      H5free_memory(std::exchange(*buffer, out));
      *buffer_bytes = usable;
      return size;
    }
    H5free_memory(out);
  }
  return 0;
}

template <H5Z_filter_t Filter>
void register_filter(const char* name) {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, Filter, 0, 1, name, nullptr, nullptr, read_filter<Filter>};
  H5Zregister(&filter);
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

void register_filters() {
  register_filter<kLzf>("lzf");
  register_filter<kBlosc>("blosc");
  register_filter<kZstd>("zstd");
}

bool can_decode(std::span<const Filter> filters) {
  const bool shuffled = filters.size() == 2 && filters[0].id == H5Z_FILTER_SHUFFLE;
  return (filters.size() == 1 || shuffled) &&
         std::ranges::count(std::array{H5Z_FILTER_DEFLATE, kLzf, kBlosc, kZstd}, filters.back().id) > 0;
}

bool decode_chunk(std::span<const Filter> filters, const Bytes& stored, std::size_t item_bytes, Bytes& chunk) {
  if (decompress(filters.back().id, stored.data(), stored.size(), chunk.data(), chunk.size()) != chunk.size())
    return false;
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
