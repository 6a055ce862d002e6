#pragma once

#include <bit>

#include "screen/lookup.hpp"

namespace ensc {

/// Finds which tiles' cones meet which lookups' regions, sixteen against sixteen.
class Regions {
 public:
  explicit Regions(const Screen& screen) : screen_(screen) {}

  /// Takes those of the candidates for which testing cones will pay, and appends the rest to `others`.
  void choose(std::span<Lookup* const> candidates, std::vector<Lookup*>& others);

  /// Tests a group, which must be the first or follow the last one tested. Lookups skip their home group.
  void test(Index group);

  /// Calls visit(lookup) for those that meet this tile of the group.
  template <class Visit>
  void for_each_meeting(Index slot, Visit visit) const {
    for (std::size_t word = 0; word < by_tile_.size(); ++word) {
      for (std::uint64_t bits = by_tile_[word][slot]; bits != 0; bits &= bits - 1)
        visit(lookups_[64 * word + std::countr_zero(bits)]);
    }
  }

 private:
  void draw();
  [[nodiscard]] kernels::ConePairs meet(const float* cones, Index row) const;

  const Screen& screen_;
  std::vector<Lookup*> lookups_;
  MatrixOf<float> cones_;                     // sixteen lookups to a row
  std::vector<kernels::ConePairs> by_group_;  // for each row, against the sixteen groups around the current one
  std::vector<std::array<std::uint64_t, kGroupTiles>> by_tile_;  // a bit per lookup
};

}  // namespace ensc
