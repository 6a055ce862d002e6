#include "cluster/subspaces/misfit.hpp"

#include "base/sampling.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "kernels/atom_products.hpp"

namespace ensc {
namespace {

/// Distances below this are all equally good, so that an exact fit in one dimension does not outweigh the rest.
constexpr double kNegligible = 1e-4;

/// Evenly spaced on a log scale, up to what the data can support.
std::vector<Index> trial_dimensions(Index dimension, Index mean_size) {
  const Index most = std::max<Index>(std::min({Index{20}, dimension - 1, mean_size / 3}), 1);
  std::vector<Index> dimensions{1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20};
  // One or two dimensions would favour round clusters over subspaces.
  std::erase_if(dimensions, [&](Index d) { return d > most || d < std::min<Index>(3, most); });
  return dimensions;
}

}  // namespace

double subspace_misfit(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids,
                       std::span<const Id> labels, Index clusters) {
  const Index sample = std::max(std::clamp<Index>(10'000'000 / atoms.dimension, 2000, 50'000), 100 * clusters);
  const Groups groups = group_by_label(spread_sample(ids, sample), spread_sample(labels, sample), clusters);
  const std::vector<Index> dimensions = trial_dimensions(atoms.dimension, std::ssize(ids) / clusters);
  const auto sums = comm.compute_each<double>(clusters, [&](Index cluster) {
    std::vector<double> distances(dimensions.size());
    if (groups[cluster].empty()) return distances;
    const Matrix along = principal_coordinates(atoms, groups[cluster], dimensions.back());
    for (std::size_t i = 0; i < dimensions.size(); ++i)
      distances[i] = (1 - along.leftCols(dimensions[i]).rowwise().squaredNorm().array()).max(0).sqrt().sum();
    return distances;
  });
  double points = 0;
  for (const auto& group : groups) points += static_cast<double>(group.size());
  double logs = 0;
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    double total = 0;
    for (const auto& distances : sums) total += distances[i];
    logs += std::log(total / std::max(points, 1.0) + kNegligible);
  }
  return std::exp(logs / static_cast<double>(dimensions.size()));
}

}  // namespace ensc
