#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "ensc/types.hpp"

namespace ensc {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) { return (count + step - 1) / step; }
constexpr std::int64_t round_up(std::int64_t count, std::int64_t step) { return divide_up(count, step) * step; }

/// Block number `block` when `total` indices are cut into blocks of `size`.
inline Range block_range(std::int64_t block, std::int64_t size, std::int64_t total) {
  return {std::min(block * size, total), std::min((block + 1) * size, total)};
}

}  // namespace ensc
