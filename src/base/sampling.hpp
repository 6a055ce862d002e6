#pragma once

#include <numeric>

#include "ensc/types.hpp"

namespace ensc {

inline std::vector<Id> first_ids(Index count) {
  std::vector<Id> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

/// At most `count` of the ids, evenly spread.
inline std::vector<Id> spread_sample(std::span<const Id> ids, Index count) {
  count = std::min<Index>(count, std::ssize(ids));
  std::vector<Id> sample(count);
  for (Index i = 0; i < count; ++i) sample[i] = ids[(2 * i + 1) * std::ssize(ids) / (2 * count)];
  return sample;
}

}  // namespace ensc
