#include "solve/screen/screen.hpp"

#include "base/sampling.hpp"
#include "kernels/products.hpp"
#include "solve/screen/tile_searcher.hpp"
#include "solve/search/slacks.hpp"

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
      (cosines.array() >= 0).select(cosines.array() - tuning::kConeLean, cosines.array() + tuning::kConeLean) /
      lengths.array();
  axis.setZero();
  atoms.subtract(ids, weights.data(), axis.data());
  measure();
  // In few dimensions, where cones rule out the most, move on towards the smallest one (Badoiu and Clarkson, 2003).
  for (int step = 0; step < tuning::kConeSteps && atoms.dimension <= tuning::kMostRefinedDimension; ++step) {
    Index farthest = 0;
    cosines.cwiseAbs().minCoeff(&farthest);
    const double weight =
        -std::copysign(1 / (step + tuning::kConeStepStart), cosines[farthest]) / lengths[farthest];
    atoms.subtract(ids.subspan(farthest, 1), &weight, axis.data());
    measure();
  }
  const double cosine = std::max(cosines.cwiseAbs().minCoeff() - slack::kConeCosine, 0.0);
  const kernels::Block<float> cells{cones, Cones::facts + atoms.dimension, Cones::kCount, Cones::kCount};
  const double stored = cells(Cones::cosine, slot) = static_cast<float>(cosine);
  cells(Cones::sine, slot) = static_cast<float>(std::sqrt(1 - stored * stored));

  for (Index k = 0; k < atoms.dimension; ++k) cells(Cones::facts + k, slot) = static_cast<float>(axis[k]);
}

}  // namespace

Screen::Screen(const Atoms& atoms, std::span<const Id> ids, Team& team)
    : SearchIndex(atoms, ids),
      quantizer_(atoms, ids, team),
      tiles_(team.allocate<float>(tiles() * quantizer_.shape().cells())),
      reaches_(team.allocate<float>(tiles() * (quantizer_.shape().floats + 1))),
      cones_(team.allocate<float>((groups() + divide_up(groups(), Cones::kCount)) * Cones::cells(atoms.dimension))),
      crowded_(team.allocate<char>(tiles())) {
  team.for_each(groups(), [&](Index group) { pack_group(group); });
}

SearchIndex::Abilities Screen::abilities() const {
  // In few dimensions, a lower floor would widen the region by more than a reserve is worth.
  if (!quantizer_.shape().has_codes()) return {false, true, std::nullopt};
  return {quantizer_.has_estimates(), false, std::ssize(ids()) / (tuning::kReserveShare * bytes_of(atoms().type))};
}

std::unique_ptr<Searcher> Screen::searcher(const std::atomic<bool>& halt) const {
  return std::make_unique<TileSearcher>(*this, halt);
}

void Screen::pack_group(Index group) {
  const Range positions = block_range(group, kGroupAtoms, std::ssize(this->ids()));
  const auto members = this->ids().subspan(positions.begin, positions.size());
  Vector lengths(positions.size());
  for (Index slot = 0; slot < divide_up(positions.size(), kernels::kTileAtoms); ++slot) {
    const Range range = block_range(slot, kernels::kTileAtoms, positions.size());
    const auto ids = members.subspan(range.begin, range.size());
    Matrix rows = rows_of(atoms(), ids);
    const Index number = group * kGroupTiles + slot;
    auto own_lengths = lengths.segment(range.begin, range.size());
    const auto is_parallel = [&](Index i) {
      return std::abs(rows.row(i).dot(rows.row(0))) >
             tuning::kCrowdedCosine * rows.row(i).norm() * rows.row(0).norm();
    };
    crowded_[number] = range.size() > 1 && std::ranges::all_of(first_ids(range.size()), is_parallel) ? 1 : 0;
    if (has_cones()) own_lengths = rows.rowwise().norm();
    rows *= 1 / atoms().longest;
    reaches().col(number) = quantizer_.pack_tile(std::move(rows), tile(number)).cast<float>();
    if (has_cones()) enclose(atoms(), ids, own_lengths, tile_cones(group), slot);
  }
  if (has_cones()) enclose(atoms(), members, lengths, group_cones(group / Cones::kCount), group % Cones::kCount);
}

}  // namespace ensc
