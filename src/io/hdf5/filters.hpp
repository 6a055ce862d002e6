#pragma once

#include <hdf5.h>

#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace ensc::h5 {

struct Filter {
  H5Z_filter_t id;
  std::string name;
};

/// The pipeline of a dataset's creation properties, in the order of writing.
std::vector<Filter> filters_of(hid_t creation);

/// Lets HDF5 read lzf, blosc and zstd.
void register_filters();

/// Whether decode_chunk() handles the pipeline: one of those or gzip, after an optional shuffle.
bool can_decode(std::span<const Filter> filters);

/// Undoes the filters without calling HDF5, so that threads can do it at once. Returns false if the chunk is
/// damaged.
bool decode_chunk(std::span<const Filter> filters, const Bytes& stored, std::size_t item_bytes, Bytes& chunk);

}  // namespace ensc::h5
