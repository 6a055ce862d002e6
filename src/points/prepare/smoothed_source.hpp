#pragma once

#include "points/held/points.hpp"

namespace ensc {

/// The pixels of a cube, each the mean of the valid ones within `radius` rows and columns. Neighbours lie in other
/// pieces of the file, so it holds the cube, once per node and in its narrowest type.
class SmoothedSource final : public PointSource {
 public:
  /// Collective. Pixels that are not valid must be zero, and stay so. `is_valid` must outlive it.
  SmoothedSource(const Communicator& comm, const PointSource& cube, const std::vector<bool>& is_valid,
                 Index radius);

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return held_.atoms.count; }
  [[nodiscard]] Index features() const override { return held_.atoms.dimension; }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), height()); }
  [[nodiscard]] Piece read(Index number) const override;

 private:
  [[nodiscard]] Index height() const { return divide_up(kPieceEntries, features()); }

  std::string name_;
  Points held_;
  const std::vector<bool>& is_valid_;
  Index radius_;
};

}  // namespace ensc
