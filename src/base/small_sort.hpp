#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "ensc/types.hpp"

namespace ensc {

/// Sorts the items by key(item), and equal keys stay in order. Keys take four bytes.
template <class Key>
void sort_by(std::span<Id> items, Key key) {
  const auto count = static_cast<Id>(items.size());
  constexpr Id few = 128;
  if (count > few) {
    std::ranges::stable_sort(items, {}, key);
    return;
  }
  // Counting each item's rank takes no branch, which for a few beats a sort that mispredicts half of its own.
  constexpr Id lanes = 4;
  constexpr Id step = 2 * lanes;
  using Keys [[gnu::vector_size(4 * lanes)]] = decltype(key(0));
  using Ranks [[gnu::vector_size(4 * lanes)]] = Id;
  std::array<decltype(key(0)), few + step> keys;
  std::array<Id, few> unsorted;
  std::array<Id, few> ranks;
  for (Id i = 0; i < count; ++i) keys[i] = key(unsorted[i] = items[i]);
  std::fill_n(keys.begin() + count, step, 0);
  for (Id part = 0; part < count; part += step) {
    Keys low;
    Keys high;
    std::memcpy(&low, &keys[part], sizeof low);
    std::memcpy(&high, &keys[part + lanes], sizeof high);
    Ranks below_low{};
    Ranks below_high{};
    for (Id j = 0; j < count; ++j) {
      below_low -= keys[j] < low;  // true is -1
      below_high -= keys[j] < high;
    }
    std::memcpy(&ranks[part], &below_low, sizeof low);
    std::memcpy(&ranks[part + lanes], &below_high, sizeof high);
  }
  std::array<std::uint8_t, few> tied{};  // how many items have taken each rank
  for (Id i = 0; i < count; ++i) items[ranks[i] + tied[ranks[i]]++] = unsorted[i];
}

}  // namespace ensc
