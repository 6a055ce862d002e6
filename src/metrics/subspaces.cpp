#include "metrics/subspaces.hpp"

#include "comm/partition.hpp"
#include "core/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

constexpr Index kFirstAxes = 27;
constexpr Index kMostAxes = 123;
/// Between neighbouring mean squares: a factor of 2.5 in length.
constexpr double kClearGap = 6.25;
/// Below this share of the first mean square, the rest is rounding.
constexpr double kRounding = 1e-13;

/// For data whose spectrum decays smoothly.
Index shared_dimension(Index dimension, Index mean_size) {
  return std::max<Index>(std::min<Index>({20, dimension / 3, mean_size / 3}), 1);
}

/// The dimension at the last clear gap among a sample's principal mean squares, if there is one.
std::optional<Index> dimension_at_gap(const Vector& energies, const Matrix& sample) {
  const Index points = sample.rows();
  for (Index d = 1; d < energies.size() && (d < points || d == 1); ++d) {
    if (energies[d] <= kRounding * energies[0]) return d;
  }
  // The last values of a nearly square sample fall steeply by chance.
  for (Index d = std::min(energies.size() - 1, points / 2); d > 1; --d) {
    if (energies[d - 1] > kClearGap * energies[d]) return d;
  }
  // Most real data has a gap after its mean direction. It marks a line only if what follows stays near the edge of
  // the spectrum of pure noise (the Marchenko-Pastur law).
  if (energies.size() == 1) return 1;
  const auto others = static_cast<double>(sample.cols() - 1);
  const double edge = (1 - energies[0]) / others * std::pow(1 + std::sqrt(others / static_cast<double>(points)), 2);
  if (energies[0] > kClearGap * energies[1] && energies[1] < 1.3 * edge) return 1;
  return std::nullopt;
}

Matrix fit_basis(const Atoms& atoms, std::span<const Id> members, Index shared) {
  const Matrix sample =
      rows_of(atoms, spread_sample(members, std::clamp<Index>(500'000 / atoms.dimension, 1000, 4000)));
  const Index most = std::min(sample.rows() + 1, sample.cols());
  Eigenpairs axes = principal_axes(sample, std::min(kFirstAxes, most), 2);
  std::optional<Index> dimension = dimension_at_gap(axes.values, sample);
  // A flat start may be the inside of a larger subspace.
  if (!dimension && most > kFirstAxes && axes.values[kFirstAxes - 1] > 0.1 * axes.values[1]) {
    axes = principal_axes(sample, std::min(kMostAxes, most), 2);
    dimension = dimension_at_gap(axes.values, sample);
  }
  return axes.vectors.leftCols(dimension.value_or(std::min(shared, divide_up(sample.rows(), 2)))).transpose();
}

}  // namespace

Groups group_by_label(std::span<const Id> ids, std::span<const Id> labels, Index count) {
  Groups groups(count);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (labels[i] >= 0 && labels[i] < count) groups[labels[i]].push_back(ids[i]);
  }
  return groups;
}

Subspaces fit_subspaces(const Communicator& comm, const Atoms& atoms, const Groups& groups) {
  Index members = 0;
  for (const auto& group : groups) members += std::ssize(group);
  const Index shared = shared_dimension(atoms.dimension, members / std::ssize(groups));
  const auto bases = comm.compute_each<double>(std::ssize(groups), [&](Index group) {
    const Matrix basis = groups[group].empty() ? Matrix() : fit_basis(atoms, groups[group], shared);
    return std::vector(basis.data(), basis.data() + basis.size());
  });
  Subspaces subspaces;
  for (const auto& basis : bases)
    subspaces.dimensions.push_back(static_cast<Id>(std::ssize(basis) / atoms.dimension));
  subspaces.bases.resize(std::reduce(subspaces.dimensions.begin(), subspaces.dimensions.end()), atoms.dimension);
  double* next = subspaces.bases.data();
  for (const auto& basis : bases) next = std::ranges::copy(basis, next).out;
  return subspaces;
}

Matrix distances_to(const Subspaces& subspaces, const Atoms& atoms, std::span<const Id> ids) {
  const Matrix along = row_products(rows_of(atoms, ids), subspaces.bases);
  Matrix distances(along.rows(), std::ssize(subspaces.dimensions));
  for (Index c = 0, first = 0; c < distances.cols(); first += subspaces.dimensions[c++]) {
    distances.col(c) =
        (1 - along.middleCols(first, subspaces.dimensions[c]).rowwise().squaredNorm().array()).max(0).sqrt();
  }
  return distances;
}

void measure_assignment(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        Assignment& assignment) {
  const Partition partition(comm, atoms.count);
  const Range mine = partition.mine();
  const bool labelled = !assignment.labels.empty();
  std::vector<Id> nearest(mine.size(), -1);
  assignment.distance.assign(mine.size(), NAN);
  assignment.next_distance.assign(mine.size(), NAN);
  partition.for_blocks(comm, [&](Range block) {
    std::vector<Id> ids(block.size());
    std::iota(ids.begin(), ids.end(), mine.begin + block.begin);
    Matrix distances = distances_to(subspaces, atoms, ids);
    for (Index i = block.begin; i < block.end; ++i) {
      auto row = distances.row(i - block.begin);
      // A point at right angles to every subspace is near none.
      if (row.minCoeff(&nearest[i]) == 1) nearest[i] = -1;
      const Id label = labelled ? assignment.labels[mine.begin + i] : nearest[i];
      if (label < 0) continue;
      assignment.distance[i] = std::exchange(row[label], HUGE_VAL);
      if (row.size() > 1) assignment.next_distance[i] = row.minCoeff();
    }
  });
  if (!labelled) assignment.labels = comm.gather(nearest);
}

}  // namespace ensc
