#include "points/prepare/smoothed_source.hpp"

#include "parallel/node_team.hpp"

namespace ensc {

SmoothedSource::SmoothedSource(const Communicator& comm, const PointSource& cube, const std::vector<bool>& is_valid,
                               Index radius)
    : name_(cube.name()),
      held_(hold_points(comm, cube,
                        {false, in_any_form({}), "smooth a part of the cube, or use nodes with more memory"})),
      is_valid_(is_valid),
      radius_(radius) {
  feature_names = cube.feature_names;
  grid_columns = cube.grid_columns;
  NodeTeam team(comm);
  held_.scales = team.allocate<double>(cube.points());
  team.once([&] { std::fill_n(held_.scales.get(), cube.points(), 1); });
  held_.atoms.scales = held_.scales.get();
}

Piece SmoothedSource::read(Index number) const {
  const Range pixels = block_range(number, height(), points());
  Piece piece{pixels, {0, features()}, Piece::Form::dense, Matrix::Zero(pixels.size(), features()), {}};
  const auto around = [&](Index centre, Index end) {
    return Range{std::max<Index>(centre - radius_, 0), std::min(centre + radius_ + 1, end)};
  };
  const std::vector<double> weights((2 * radius_ + 1) * (2 * radius_ + 1), -1);
  std::vector<Id> near;
  for (Index pixel = pixels.begin; pixel < pixels.end; ++pixel, near.clear()) {
    if (!is_valid_[pixel]) continue;
    const Range rows = around(pixel / grid_columns, points() / grid_columns);
    const Range columns = around(pixel % grid_columns, grid_columns);
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index other = row * grid_columns + columns.begin; other < row * grid_columns + columns.end; ++other) {
        if (is_valid_[other]) near.push_back(static_cast<Id>(other));
      }
    }
    auto mean = piece.dense.row(pixel - pixels.begin);
    held_.atoms.subtract(near, weights.data(), mean.data());
    mean /= static_cast<double>(near.size());
  }
  return piece;
}

}  // namespace ensc
