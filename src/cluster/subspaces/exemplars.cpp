#include "cluster/subspaces/exemplars.hpp"

#include "base/sampling.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/gather_rows.hpp"
#include "parallel/partition.hpp"

namespace ensc {
namespace {

// These bound the size of a model, and the time to predict a point.
constexpr Index kMostExemplars = 50'000;
constexpr Index kMostBytes = 32 << 20;
/// Whatever their bytes: a cluster needs more points than it has dimensions.
constexpr Index kLeastPerCluster = 50;

constexpr Index kBytesPerSparseValue = 16;

/// For each point, if they are stored sparsely, and if densely.
std::pair<Index, Index> exemplar_bytes(const Atoms& atoms, const Groups& groups) {
  std::vector<Id> members;
  for (const auto& group : groups) members.insert(members.end(), group.begin(), group.end());
  const SparseRows few = sparse_rows_of(atoms, spread_sample(members, 64));
  return {kBytesPerSparseValue * divide_up(std::ssize(few.values), few.rows()),
          atoms.dimension * Index{sizeof(float)}};
}

}  // namespace

Groups choose_exemplars(const Atoms& atoms, const Groups& groups) {
  const auto [sparse_bytes, dense_bytes] = exemplar_bytes(atoms, groups);
  const Index wanted = std::min(kMostExemplars, kMostBytes / std::min(sparse_bytes, dense_bytes));
  Index members = 0;
  for (const auto& group : groups) members += std::ssize(group);
  Groups chosen;
  for (const auto& group : groups)
    chosen.push_back(
        spread_sample(group, std::max(divide_up(wanted * std::ssize(group), members), kLeastPerCluster)));
  return chosen;
}

Exemplars exemplars_of(const Communicator& comm, const Atoms& atoms, const Groups& groups,
                       std::span<const double> confidence) {
  const auto [sparse_bytes, dense_bytes] = exemplar_bytes(atoms, groups);
  const bool sparse = sparse_bytes < dense_bytes;
  std::vector<Id> ids;
  std::vector<Id> labels;
  for (Id label = 0; label < std::ssize(groups); ++label) {
    ids.insert(ids.end(), groups[label].begin(), groups[label].end());
    labels.resize(ids.size(), label);
  }
  const Range mine = Partition(comm, std::ssize(ids)).mine();
  Exemplars own{{labels.begin() + mine.begin, labels.begin() + mine.end}, {}, {}, {}};
  for (Index i = mine.begin; i < mine.end; ++i) own.confidence.push_back(static_cast<float>(confidence[ids[i]]));
  comm.together([&] {
    const auto share = std::span(ids).subspan(mine.begin, mine.size());
    if (sparse) own.sparse = sparse_rows_of(atoms, share);
    if (!sparse) own.dense.resize(mine.size(), atoms.dimension);
    for (Index i = 0; i < own.dense.rows(); ++i)
      own.dense.row(i) = rows_of(atoms, share.subspan(i, 1)).cast<float>();
  });
  Exemplars all{comm.gather(own.labels), {}, gather_rows(comm, own.sparse), comm.gather(own.confidence)};
  if (own.dense.cols() > 0) {
    const std::vector<float> values =
        comm.gather(std::vector(own.dense.data(), own.dense.data() + own.dense.size()));
    all.dense = Eigen::Map<const MatrixOf<float>>(values.data(), std::ssize(all.labels), own.dense.cols());
  }
  return all;
}

std::unique_ptr<PointSource> source_of(const Exemplars& exemplars, Index dimension) {
  const char* const name = "the model's exemplars";
  if (exemplars.dense.size() > 0) return source_of(exemplars.dense, name);
  return source_of(exemplars.sparse, dimension, name);
}

}  // namespace ensc
