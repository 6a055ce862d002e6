#pragma once

#include "base/linalg.hpp"
#include "base/team.hpp"
#include "kernels/atoms.hpp"
#include "kernels/tiles.hpp"

namespace ensc {

/// The memory that a probe's codes lie in.
struct ProbeCodes {
  std::vector<std::int8_t> codes;
  std::vector<std::int32_t> offsets;
};

/// Turns atoms and queries into a few floats and int8 codes, and bounds the error of their product.
///
/// Both are reflected so that the leading principal axes come first. The first few coordinates stay in float. In
/// the others, atoms are divided and queries multiplied by the same weights, then rounded: a = a8 + e and r = r8 +
/// f. Since a . r - a8 . r8 = e . r + a8 . f, the error is at most |e| |r| + |a8| |f|.
class Quantizer {
 public:
  Quantizer(const Atoms& atoms, std::span<const Id> ids, Team& team);

  [[nodiscard]] const kernels::TileShape& shape() const { return shape_; }
  /// Whether the first codes hold so much of a score that they make a useful estimate.
  [[nodiscard]] bool has_estimates() const { return has_estimates_; }

  /// Fills a tile from at most kTileAtoms rows, none longer than 1.
  /// If there are codes, returns their reach: the largest magnitude in each float coordinate, then the greatest
  /// length of the rest.
  Eigen::RowVectorXd pack_tile(Matrix rows, float* tile) const;

  /// Brings unit-length queries, one per row, into the frame that make_probe() takes, as far as that depth reads.
  void transform_queries(Matrix& rows, int depth) const;

  struct Encoded {
    double step;   ///< the probe's unit
    double slack;  ///< what rounding in the floats and the reflections may add to a bound
  };
  /// Sets a probe's floats, and weights that make its bounds certain at full depth, or else likely. Fills `memory`,
  /// and points it there.
  Encoded make_probe(std::span<const double> query, int depth, ProbeCodes& memory, kernels::Probe& probe) const;

 private:
  kernels::TileShape shape_;
  bool has_estimates_ = false;
  Reflections reflections_;
  Matrix axes_;                 // the first columns of their product
  Eigen::RowVectorXd damping_;  // each axis's weight in a damped estimate
  Eigen::RowVectorXd weights_;  // they scale the coordinates after the floats
};

}  // namespace ensc
