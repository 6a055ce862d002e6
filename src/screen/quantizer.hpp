#pragma once

#include "core/linalg.hpp"
#include "core/team.hpp"
#include "kernels/atoms.hpp"
#include "kernels/tiles.hpp"

namespace ensc {

/// Turns atoms and queries into a few floats and int8 codes, and bounds the error of their product.
///
/// Both are reflected so that the leading principal axes come first. The first few coordinates stay in float. In
/// the others, atoms are divided and queries multiplied by the same weights, then rounded: a = a8 + e and r = r8 +
/// f. Since a . r - a8 . r8 = e . r + a8 . f, the error is at most |e| |r| + |a8| |f|.
class Quantizer {
 public:
  Quantizer(const Atoms& atoms, std::span<const Id> ids, Team& team);

  [[nodiscard]] kernels::TileShape shape() const { return shape_; }

  /// Fills a tile from at most kTileAtoms rows, none longer than 1.
  void pack_tile(Matrix rows, float* tile) const;

  /// Brings unit-length queries, one per row, into the frame that make_probe() takes.
  void transform_queries(Matrix& rows) const;

  struct Encoded {
    double step;   ///< the probe's unit
    double slack;  ///< what rounding in the lead and the reflections may add to a bound
  };
  /// Sets a probe's codes and lead, and weights that make its bounds certain. `codes` takes 4 * quads values.
  Encoded make_probe(const double* query, std::int8_t* codes, kernels::Probe& probe) const;

 private:
  kernels::TileShape shape_;
  Reflections reflections_;
  Eigen::RowVectorXd weights_;  // of the coordinates after the lead
};

}  // namespace ensc
