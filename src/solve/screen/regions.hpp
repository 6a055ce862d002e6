#pragma once

#include <bit>

#include "solve/screen/scan.hpp"

namespace ensc {

/// Finds which tiles' cones meet which scans' regions, sixteen against sixteen.
class Regions {
 public:
  explicit Regions(const Screen& screen) : screen_(screen) {}

  /// Takes those of the candidates for which testing cones will pay, and appends the rest to `others`.
  void choose(std::span<Scan* const> candidates, std::vector<Scan*>& others);

  /// Tests a group, which is quickest in ascending order. Scans skip their home group.
  void test(Index group);

  /// Calls visit(scan) for those that meet this tile of the group.
  template <class Visit>
  void for_each_meeting(Index slot, Visit visit) const {
    for (std::size_t word = 0; word < by_tile_.size(); ++word) {
      for (std::uint64_t bits = by_tile_[word][slot]; bits != 0; bits &= bits - 1)
        visit(scans_[64 * word + std::countr_zero(bits)]);
    }
  }

 private:
  void test_groups(Index first);
  void draw();
  [[nodiscard]] kernels::ConePairs meet(const float* cones, Index row) const;

  const Screen& screen_;
  std::vector<Scan*> scans_;
  MatrixOf<float> cones_;  // sixteen scans to a row
  Index first_group_ = -1;
  std::vector<kernels::ConePairs> by_group_;  // for each row, against the sixteen groups from first_group_ on
  std::vector<std::array<std::uint64_t, kGroupTiles>> by_tile_;  // a bit per scan
};

}  // namespace ensc
