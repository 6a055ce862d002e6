#pragma once

#include <bit>

#include "comm/communicator.hpp"

namespace ensc {

/// A set of indices that each rank adds to, and all then share.
class BitSet {
 public:
  explicit BitSet(Index size = 0) : words_(divide_up(size, 64)) {}

  void add(Index index) { words_[index / 64] |= std::uint64_t{1} << (index % 64); }
  /// Collective: every rank gets the union.
  void merge(const Communicator& comm) { comm.merge(words_); }

  [[nodiscard]] bool contains(Index index) const { return (words_[index / 64] >> (index % 64) & 1U) != 0; }
  [[nodiscard]] Index count() const {
    Index count = 0;
    for (const std::uint64_t word : words_) count += std::popcount(word);
    return count;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace ensc
