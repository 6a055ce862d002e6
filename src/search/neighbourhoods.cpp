#include "search/neighbourhoods.hpp"

#include "core/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

/// The atoms' main direction, by two steps of the power method. Long ones are folded with random signs, which keeps
/// products about the same.
Eigen::RowVectorXf axis_of(const Atoms& atoms, std::span<const Id> ids, Index dimension) {
  Vector axis = rows_of(atoms, ids.subspan(ids.size() / 2, 1)).transpose();
  Vector weights(ids.size());
  for (int step = 0; step < 2; ++step) {
    atoms.dot(ids, axis.data(), weights.data());
    axis.setZero();
    atoms.subtract(ids, weights.data(), axis.data());
  }
  Eigen::RowVectorXd folded = Eigen::RowVectorXd::Zero(dimension);
  for (Index k = 0; k < axis.size(); ++k) folded[k % dimension] += scramble(k) % 2 == 0 ? axis[k] : -axis[k];
  return folded.normalized().cast<float>();
}

}  // namespace

Neighbourhoods::Neighbourhoods(const Atoms& atoms, std::span<const Id> ids, Team& team) {
  const Index tiles = divide_up(std::ssize(ids), kernels::kTileAtoms);
  const Index cells = divide_up(tiles, tuning::kCellTiles);
  width_ = std::min(tiles, kMostAtoms / kernels::kTileAtoms);
  tiles_ = team.allocate<Id>(cells * width_);
  const Index dimension = std::min(atoms.dimension, tuning::kMostAxisDimension);
  const auto memory = team.allocate<float>(tiles * dimension);
  Eigen::Map<MatrixOf<float>> axes(memory.get(), tiles, dimension);
  team.for_blocks(std::ssize(ids), kernels::kTileAtoms, [&](Range tile) {
    axes.row(tile.begin / kernels::kTileAtoms) = axis_of(atoms, ids.subspan(tile.begin, tile.size()), dimension);
  });
  constexpr Index band = 16 * tuning::kCellTiles;
  team.for_blocks(tiles, band, [&](Range own) {
    const MatrixOf<float> cosines =
        row_products(ConstView<float>(axes.middleRows(own.begin, own.size())), ConstView<float>(axes));
    for (Index first = 0; first < own.size(); first += tuning::kCellTiles)
      choose_tiles((own.begin + first) / tuning::kCellTiles,
                   cosines.middleRows(first, std::min(tuning::kCellTiles, own.size() - first)).cwiseAbs());
  });
}

/// `cosines` has a row for each of the cell's tiles. They take turns to pick their nearest.
void Neighbourhoods::choose_tiles(Index cell, const MatrixOf<float>& cosines) {
  const Index tiles = cosines.cols();
  const Index near = std::min(tuning::kNearTiles, width_);
  std::vector<std::vector<Id>> wishes;
  for (const auto row : cosines.rowwise()) {
    std::vector<Id> order = first_ids(tiles);
    std::ranges::partial_sort(order, order.begin() + near, {},
                              [&](Id tile) { return std::pair(-row[tile], tile); });
    wishes.emplace_back(order.begin(), order.begin() + near);
  }
  std::vector<Id> chosen;
  const auto add = [&](Index tile) {
    if (std::ranges::count(chosen, tile) == 0) chosen.push_back(static_cast<Id>(tile));
  };
  for (Index own = 0; own < cosines.rows(); ++own) add(cell * tuning::kCellTiles + own);
  for (Index turn = 0; std::ssize(chosen) < near; ++turn) add(wishes[turn % cosines.rows()][turn / cosines.rows()]);
  for (Random random(0, cell); std::ssize(chosen) < width_;) add(random.below(tiles));
  std::ranges::copy(chosen, tiles_.get() + cell * width_);
}

}  // namespace ensc
