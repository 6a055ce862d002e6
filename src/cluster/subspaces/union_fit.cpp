#include "cluster/subspaces/union_fit.hpp"

#include "base/sampling.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/partition.hpp"

namespace ensc {
namespace {

constexpr Index kMostUnionDimensions = 9;
/// Data that leaves room for fewer is not judged.
constexpr Index kLeastUnionDimensions = 3;
constexpr Index kPointsPerDimension = 3;

}  // namespace

UnionFit::UnionFit(const Communicator& comm, const Atoms& atoms, std::span<const Id> typical, Index clusters)
    : comm_(comm),
      atoms_(atoms),
      clusters_(clusters),
      sample_(spread_sample(first_ids(atoms.count), std::max<Index>(10'000, 100 * clusters))) {
  Groups groups = sampled_groups(typical);
  std::ranges::sort(groups, {}, &std::vector<Id>::size);
  const Index most = std::min(
      {kMostUnionDimensions, 2 * atoms.dimension / 3, std::ssize(groups[clusters / 2]) / kPointsPerDimension});
  if (most < kLeastUnionDimensions) return;
  most_ = most;
  whole_ = squares_left({sample_});
}

Groups UnionFit::sampled_groups(std::span<const Id> labels) const {
  const Range mine = Partition(comm_, atoms_.count).mine();
  std::vector<Id> own;
  for (const Id atom : sample_) {
    if (mine.contains(atom)) own.push_back(labels[atom - mine.begin]);
  }
  return group_by_label(sample_, comm_.gather(own), clusters_);
}

/// The mean squared distance to the groups' subspaces, for each dimension from 0 on.
Vector UnionFit::squares_left(const Groups& groups) const {
  const auto by_group = comm_.compute_each<double>(std::ssize(groups), [&](Index group) {
    const Index points = std::ssize(groups[group]);
    std::vector<double> left(most_ + 1, static_cast<double>(points));
    if (points < kPointsPerDimension) return left;
    const Vector energies = principal_axes(atoms_, groups[group], most_).values * static_cast<double>(points);
    for (Index d = 1; d <= most_; ++d)
      left[d] = left[d - 1] - (d * kPointsPerDimension <= points ? energies[d - 1] : 0);
    return left;
  });
  Vector sums = Vector::Zero(most_ + 1);
  for (const auto& left : by_group) sums += Eigen::Map<const Vector>(left.data(), most_ + 1);
  return (sums / static_cast<double>(sample_.size())).cwiseMax(1e-10);
}

UnionFit::Fit UnionFit::of(std::span<const Id> labels, Index least) const {
  if (most_ == 0) return {};
  Vector misfits = squares_left(sampled_groups(labels)).cwiseQuotient(whole_).cwiseSqrt();
  misfits.head(least) *= 2;
  Fit fit;
  fit.misfit = misfits.tail(most_).minCoeff(&fit.dimension);
  ++fit.dimension;
  return fit;
}

std::vector<Id> UnionFit::reassigned(std::span<const Id> labels, Index dimension) const {
  const Groups groups = sampled_groups(labels);
  const auto bases = comm_.compute_each<double>(clusters_, [&](Index group) {
    const Index kept = std::min(dimension, std::ssize(groups[group]));
    if (kept == 0) return std::vector<double>();
    const Matrix basis = principal_axes(atoms_, groups[group], kept).vectors.transpose();
    return std::vector(basis.data(), basis.data() + basis.size());
  });
  std::vector<Id> nearest(labels.size());
  for_each_distances(comm_, stack_bases(bases, atoms_.dimension), atoms_, first_ids(atoms_.count),
                     [&](Index i, auto distances) { distances.minCoeff(&nearest[i]); });
  return nearest;
}

}  // namespace ensc
