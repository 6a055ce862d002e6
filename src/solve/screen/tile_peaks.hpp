#pragma once

#include "solve/screen/screen.hpp"

namespace ensc {

/// The highest score of each tile in a target's last search. While the vector moves little, a tile whose peak was
/// low can be skipped.
class TilePeaks final : public SearchMemory {
 public:
  /// A product with the vector is at most step * peak + slack.
  struct Unit {
    double step = 0;
    double slack = 0;
  };

  explicit TilePeaks(const Screen& screen) : screen_(screen), peaks_(screen.tiles()) {}

  /// Where the search at hand writes the peaks of the tiles that it scores.
  [[nodiscard]] float* data() { return peaks_.data(); }
  /// For a search whose peaks are of no use later.
  void forget() { vector_.resize(0); }
  /// Brings the peaks up to a new vector in the quantizer's frame, raising each by as much as a score in its tile
  /// can have changed. Returns whether so few pass `threshold` that the search should go by them.
  bool move_to(Vector vector, Unit unit, float threshold);

 private:
  const Screen& screen_;
  Vector vector_;             // empty if nothing is known
  std::vector<float> peaks_;  // infinite if the tile was ruled out unscored
  Unit unit_;
};

}  // namespace ensc
