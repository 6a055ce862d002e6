#include "screen/screen.hpp"

#include "kernels/products.hpp"

namespace ensc {
namespace {

using kernels::Cones;

/// Writes a double cone around the atoms as number `slot` of sixteen.
void enclose(const Atoms& atoms, std::span<const Id> ids, const Vector& lengths, float* cones, Index slot) {
  Vector axis = rows_of(atoms, ids.subspan(ids.size() / 2, 1)).transpose();
  Vector cosines(lengths.size());
  const auto measure = [&] {
    axis = axis.normalized().cast<float>().cast<double>();
    atoms.dot(ids, axis.data(), cosines.data());
    cosines.array() /= lengths.array() * axis.norm();
  };
  measure();
  // The mean direction, with signs aligned, leaning towards the farthest atoms.
  const Vector weights =
      (cosines.array() >= 0).select(cosines.array() - 1.1, cosines.array() + 1.1) / lengths.array();
  axis.setZero();
  atoms.subtract(ids, weights.data(), axis.data());
  measure();
  // In few dimensions, where cones rule out the most, move on towards the smallest one (Badoiu and Clarkson, 2003).

  for (int step = 0; step < 20 && atoms.dimension <= 32; ++step) {
    Index farthest = 0;
    cosines.cwiseAbs().minCoeff(&farthest);
    const double weight = -std::copysign(1 / (step + 12.0), cosines[farthest]) / lengths[farthest];
    atoms.subtract(ids.subspan(farthest, 1), &weight, axis.data());
    measure();
  }
  const double cosine = std::max(cosines.cwiseAbs().minCoeff() - 2e-7, 0.0);
  const kernels::Block<float> cells{cones, Cones::facts + atoms.dimension, Cones::kCount, Cones::kCount};
  const double stored = cells(Cones::cosine, slot) = static_cast<float>(cosine);
  cells(Cones::sine, slot) = static_cast<float>(std::sqrt(1 - stored * stored));

  for (Index k = 0; k < atoms.dimension; ++k) cells(Cones::facts + k, slot) = static_cast<float>(axis[k]);
}

}  // namespace

Screen::Screen(const Atoms& atoms, std::span<const Id> ids, Team& team)
    : atoms_(atoms),
      ids_(ids),
      quantizer_(atoms, ids, team),
      tiles_(team.allocate<float>(tiles() * quantizer_.shape().cells())),
      reaches_(team.allocate<float>(tiles() * (quantizer_.shape().lead + 1))),
      cones_(
          team.allocate<float>((groups() + divide_up(groups(), Cones::kCount)) * Cones::cells(atoms.dimension))) {
  team.for_each(groups(), [&](Index group) { pack_group(group); });
}

double Screen::bytes(Index atoms, Index dimension) {
  const auto width = static_cast<double>(dimension);
  const auto count = static_cast<double>(atoms);
  return count * (1.07 * width + 64) + width * (3000 + std::min(count / 5, 7700.0));
}

void Screen::pack_group(Index group) {
  const Range positions = block_range(group, kGroupAtoms, std::ssize(ids_));
  const auto members = ids_.subspan(positions.begin, positions.size());
  Vector lengths(positions.size());
  for (Index slot = 0; slot < divide_up(positions.size(), kernels::kTileAtoms); ++slot) {
    const Range range = block_range(slot, kernels::kTileAtoms, positions.size());
    const auto ids = members.subspan(range.begin, range.size());
    const Matrix rows = rows_of(atoms_, ids);

    const Index number = group * kGroupTiles + slot;
    reaches().col(number) = quantizer_.pack_tile(rows * (1 / atoms_.longest), tile(number)).cast<float>();
    if (!has_cones()) continue;
    lengths.segment(range.begin, range.size()) = rows.rowwise().norm();
    enclose(atoms_, ids, lengths.segment(range.begin, range.size()), tile_cones(group), slot);
  }
  if (has_cones()) enclose(atoms_, members, lengths, group_cones(group / Cones::kCount), group % Cones::kCount);
}

}  // namespace ensc
