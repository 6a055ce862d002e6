#pragma once

#include <algorithm>
#include <span>
#include <vector>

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
  std::array<decltype(key(0)), few> keys;
  std::array<Id, few> unsorted;
  for (Id i = 0; i < count; ++i) keys[i] = key(unsorted[i] = items[i]);
  for (Id i = 0; i < count; ++i) {
    Id rank = 0;
    for (Id j = 0; j < count; ++j)
      rank += static_cast<Id>(keys[j] < keys[i]) | (static_cast<Id>(keys[j] == keys[i]) & static_cast<Id>(j < i));
    items[rank] = unsorted[i];
  }
}

}  // namespace ensc
