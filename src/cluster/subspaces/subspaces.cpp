#include "cluster/subspaces/subspaces.hpp"

#include "base/sampling.hpp"
#include "cluster/subspaces/spectrum.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/partition.hpp"

namespace ensc {
namespace {

/// The dimension at the last clear gap among the principal mean squares of a sample of `points`, if there is one.
/// The end of the whole data's span is no gap.
std::optional<Index> dimension_at_gap(const Vector& energies, Index points, Index span) {
  const Index rank = (energies.array() > kRounding * energies[0]).count();
  if (rank == 1) return 1;
  for (Index d = std::min({energies.size() - 1, rank, span - 1}); d > 1; --d) {
    // The last values of a nearly square sample fall steeply by chance.
    if (d == rank ? d >= points : d > points / 2) continue;
    if (energies[d - 1] > kClearGap * energies[d] && !fades_out(energies, d, span)) return d;
  }
  // Most real data has a gap after its mean direction. It marks a line only if what follows stays near the edge of

  // the spectrum of pure noise.
  if (energies[0] > kClearGap * energies[1] && energies[1] < 1.3 * noise_edge(1 - energies[0], points, span - 1))
    return 1;
  return std::nullopt;
}

/// `shared` is the dimension without a gap.
Matrix fit_basis(const Atoms& atoms, std::span<const Id> members, Index span, Index shared) {
  const std::vector<Id> sample = spread_sample(members, std::clamp<Index>(500'000 / atoms.dimension, 1000, 4000));
  const Index points = std::ssize(sample);
  const Index most = std::min(points + 1, atoms.dimension);
  Eigenpairs axes = principal_axes(atoms, sample, std::min(kFirstAxes, most));
  std::optional<Index> dimension = dimension_at_gap(axes.values, points, span);
  // A flat start may be the inside of a larger subspace.
  if (!dimension && most > kFirstAxes && axes.values[kFirstAxes - 1] > kFlat * axes.values[1]) {
    axes = principal_axes(atoms, sample, std::min(kMostAxes, most));
    dimension = dimension_at_gap(axes.values, points, span);
  }
  return axes.vectors.leftCols(dimension.value_or(std::min({shared, axes.values.size(), divide_up(points, 2)})))
      .transpose();
}

}  // namespace

Groups group_by_label(std::span<const Id> ids, std::span<const Id> labels, Index count) {
  Groups groups(count);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (labels[i] >= 0 && labels[i] < count) groups[labels[i]].push_back(ids[i]);
  }
  return groups;
}

Subspaces stack_bases(const std::vector<std::vector<double>>& bases, Index dimension) {
  Subspaces subspaces;
  for (const auto& basis : bases) subspaces.dimensions.push_back(static_cast<Id>(std::ssize(basis) / dimension));
  subspaces.bases.resize(std::reduce(subspaces.dimensions.begin(), subspaces.dimensions.end()), dimension);
  double* next = subspaces.bases.data();
  for (const auto& basis : bases) next = std::ranges::copy(basis, next).out;
  return subspaces;
}

std::vector<std::vector<double>> map_fitted_bases(const Communicator& comm, const Atoms& atoms,
                                                  const Groups& groups,
                                                  const std::function<std::vector<double>(Matrix)>& map) {
  std::vector<Id> members;
  for (const auto& group : groups) members.insert(members.end(), group.begin(), group.end());
  const Index span = span_of(comm, atoms, members);
  // A lone group that fills the span is that subspace.
  const Index shared = groups.size() == 1 && span < atoms.dimension
                           ? span
                           : shared_dimension(span, std::ssize(members) / std::ssize(groups));
  return comm.compute_each<double>(std::ssize(groups), [&](Index group) {
    return map(groups[group].empty() ? Matrix(0, atoms.dimension) : fit_basis(atoms, groups[group], span, shared));
  });
}

Subspaces fit_subspaces(const Communicator& comm, const Atoms& atoms, const Groups& groups) {
  const auto values_of = [](const Matrix& basis) { return std::vector(basis.data(), basis.data() + basis.size()); };
  return stack_bases(map_fitted_bases(comm, atoms, groups, values_of), atoms.dimension);
}

Matrix distances_to(const Subspaces& subspaces, const Atoms& atoms, std::span<const Id> ids) {
  // So many atoms and basis vectors have their products in cache. Sparse atoms share the reading of long vectors.
  const Index height = atoms.is_sparse() ? 256 : 32;
  constexpr Index band = 1024;
  const std::span<const Id> dimensions = subspaces.dimensions;
  Matrix distances(std::ssize(ids), std::ssize(dimensions));
  for (Index first = 0, end = 0, row = 0; first < distances.cols(); first = end) {
    Index rows = 0;
    while (end < distances.cols() && rows < band) rows += dimensions[end++];
    const auto bases = subspaces.bases.middleRows(row, rows);
    row += rows;
    for (Index block = 0; block < divide_up(distances.rows(), height); ++block) {
      const Range some = block_range(block, height, distances.rows());
      const Matrix along = products_with(atoms, ids.subspan(some.begin, some.size()), bases);
      Eigen::Array<double, 1, Eigen::Dynamic> left(some.size());
      for (Index subspace = first, next = 0; subspace < end; ++subspace) {
        left.setOnes();
        for (Id axis = 0; axis < dimensions[subspace]; ++axis) left -= along.row(next++).array().square();
        left = left.max(0).sqrt();
        distances.col(subspace).segment(some.begin, some.size()) = left.transpose();
      }
    }
  }
  return distances;
}

void for_each_distances(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        std::span<const Id> ids,
                        const std::function<void(Index, Eigen::Ref<Eigen::RowVectorXd>)>& visit) {
  const Partition partition(comm, std::ssize(ids));
  partition.for_blocks(comm, [&](Range block) {
    Matrix distances =
        distances_to(subspaces, atoms, ids.subspan(partition.mine().begin + block.begin, block.size()));
    for (Index i = block.begin; i < block.end; ++i) visit(i, distances.row(i - block.begin));
  });
}

void measure_assignment(const Communicator& comm, const Subspaces& subspaces, const Atoms& atoms,
                        Assignment& assignment) {
  const Range mine = Partition(comm, atoms.count).mine();
  assignment.distance.assign(mine.size(), NAN);
  assignment.next_distance.assign(mine.size(), NAN);
  for_each_distances(comm, subspaces, atoms, first_ids(atoms.count), [&](Index i, auto distances) {
    const Id label = assignment.labels[mine.begin + i];
    if (label < 0) return;
    assignment.distance[i] = std::exchange(distances[label], HUGE_VAL);
    if (distances.size() > 1) assignment.next_distance[i] = distances.minCoeff();
  });
}

}  // namespace ensc
