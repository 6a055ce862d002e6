#include "points/held/order.hpp"

#include <Eigen/SparseCore>
#include <algorithm>
#include <utility>

#include "base/linalg.hpp"
#include "base/sampling.hpp"
#include "kernels/tile_groups.hpp"

namespace ensc {
namespace {

// These numbers change the order. An exact solve does not depend on it, but a local one and the labels do.
/// Atoms are split by two lines, fitted in so many steps to an eighth of them within these limits.
constexpr int kSplitSteps = 4;
constexpr Index kLeastSplitSample = 32;
constexpr Index kMostSplitSample = 256;
/// One thread orders a part of up to so many atoms to the end.
constexpr Index kMostOrderedAtOnce = 4096;

using DenseRow = Eigen::RowVectorXf;
using SparseRow = Eigen::SparseVector<float, Eigen::RowMajor>;
using TwoLines = Eigen::Matrix<float, 2, Eigen::Dynamic, Eigen::RowMajor>;

void read_row(const Atoms& atoms, Id id, DenseRow& row) { atoms.copy_stored(id, row.data()); }

void read_row(const Atoms& atoms, Id id, SparseRow& row) {
  row.setZero();
  atoms.for_each_stored(id, [&](Id feature, double value) { row.insertBack(feature) = static_cast<float>(value); });
}

/// Negative for a row nearer to the first line, whatever its length.
template <class Row>
float preference(const TwoLines& lines, const Row& row) {
  return (std::abs(row.dot(lines.row(1))) - std::abs(row.dot(lines.row(0)))) / row.norm();
}

/// Two lines that share a sample of the atoms equally and lie close to their halves.
template <class Row>
TwoLines fit_two_lines(const Atoms& atoms, std::span<const Id> ids) {
  std::vector<Row> sample;
  for (const Id id :
       spread_sample(ids, std::clamp<Index>(std::ssize(ids) / 8, kLeastSplitSample, kMostSplitSample))) {
    read_row(atoms, id, sample.emplace_back(atoms.dimension));
    sample.back() /= sample.back().norm();
  }
  const auto farthest = [&](const DenseRow& from) {
    return *std::ranges::min_element(sample, {}, [&](const Row& row) { return std::abs(row.dot(from)); });
  };
  TwoLines lines(2, atoms.dimension);
  lines.row(0) = farthest(DenseRow(sample[0]));
  lines.row(1) = farthest(lines.row(0));
  std::vector<std::pair<float, std::size_t>> ranked(sample.size());
  for (int iteration = 0; iteration < kSplitSteps; ++iteration) {
    for (std::size_t i = 0; i < sample.size(); ++i) ranked[i] = {preference(lines, sample[i]), i};
    std::ranges::sort(ranked);
    TwoLines sums = TwoLines::Zero(2, atoms.dimension);
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const Index side = 2 * i < sample.size() ? 0 : 1;
      const Row& row = sample[ranked[i].second];
      sums.row(side) += std::copysign(1.0F, row.dot(lines.row(side))) * row;
    }
    for (const Index side : {0, 1}) lines.row(side) = sums.row(side).normalized();
  }
  return lines;
}

/// The size of the first part: about half, in whole groups or else whole tiles.
Index first_part(Index count) {
  const Index unit = count > kGroupAtoms ? kGroupAtoms : kernels::kTileAtoms;
  return divide_up(count, unit) / 2 * unit;
}

template <class Row>
void split(const Atoms& atoms, std::span<Id> ids) {
  const TwoLines lines = fit_two_lines<Row>(atoms, ids);
  std::vector<std::pair<float, Id>> keyed;
  keyed.reserve(ids.size());
  Row row(atoms.dimension);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!atoms.is_sparse()) atoms.prefetch(ids[std::min(i + Atoms::kPrefetchAhead, ids.size() - 1)]);
    read_row(atoms, ids[i], row);
    keyed.emplace_back(preference(lines, row), ids[i]);
  }
  auto ranked = keyed;
  const auto pivot = ranked.begin() + first_part(std::ssize(ids));
  std::nth_element(ranked.begin(), pivot, ranked.end());
  auto low = ids.begin();
  auto high = ids.begin() + first_part(std::ssize(ids));
  for (const auto& entry : keyed) *(entry < *pivot ? low++ : high++) = entry.second;
}

void halve(const Atoms& atoms, std::span<Id> ids) {
  (atoms.is_sparse() ? split<SparseRow> : split<DenseRow>)(atoms, ids);
}

std::array<std::span<Id>, 2> halves_of(std::span<Id> ids) {
  const Index first = first_part(std::ssize(ids));
  return {ids.first(first), ids.subspan(first)};
}

/// Depth first, so that the atoms stay in cache.
void order_all(const Atoms& atoms, std::span<Id> ids) {
  if (std::ssize(ids) <= kernels::kTileAtoms) return;
  halve(atoms, ids);
  for (const auto half : halves_of(ids)) order_all(atoms, half);
}

}  // namespace

void order_by_content(const Atoms& atoms, std::span<Id> ids, Team& team) {
  const Matrix direction = random_matrix(1, atoms.dimension, Random(1));
  const auto keys = team.allocate<double>(atoms.count);
  team.for_blocks(std::ssize(ids), kMostOrderedAtOnce, [&](Range some) {
    for (const Id id : ids.subspan(some.begin, some.size())) {
      double sum = 0;
      atoms.for_each_stored(id, [&](Id feature, double value) { sum += value * direction(feature); });
      keys[id] = std::abs(sum * atoms.scales[id]);
    }
  });
  team.once([&] { std::ranges::stable_sort(ids, {}, [&](Id id) { return keys[id]; }); });
}

void order_by_direction(const Atoms& atoms, std::span<Id> ids, Team& team) {
  const auto is_small = [](std::span<Id> part) { return std::ssize(part) <= kMostOrderedAtOnce; };
  for (std::vector level{ids}; !level.empty();) {
    team.for_each(std::ssize(level),
                  [&](Index i) { is_small(level[i]) ? order_all(atoms, level[i]) : halve(atoms, level[i]); });
    std::erase_if(level, is_small);
    for (const auto part : std::exchange(level, {})) std::ranges::copy(halves_of(part), std::back_inserter(level));
  }
}

}  // namespace ensc
