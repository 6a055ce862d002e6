#pragma once

#include <bit>

#include "base/range.hpp"
#include "ensc/types.hpp"

namespace ensc {

/// A set of indices under a bound.
class BitSet {
 public:
  explicit BitSet(Index size = 0) : words_(divide_up(size, 64)) {}

  void add(Index index) { words_[index >> 6] |= std::uint64_t{1} << (index & 63); }
  void remove(Index index) { words_[index >> 6] &= ~(std::uint64_t{1} << (index & 63)); }
  /// For Communicator::merge().
  std::span<std::uint64_t> words() { return words_; }

  [[nodiscard]] bool contains(Index index) const { return (words_[index >> 6] >> (index & 63) & 1U) != 0; }
  [[nodiscard]] Index count() const {
    Index count = 0;
    for (const std::uint64_t word : words_) count += std::popcount(word);
    return count;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace ensc
