#include "cluster/subspaces/clean_subspace.hpp"

#include "base/sampling.hpp"
#include "cluster/subspaces/spectrum.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

constexpr Index kCleanSample = 400;
constexpr Index kLeastMembers = 8;
/// Between mean squares. A smaller gap suggests a dimension, and the larger must remain once foreign points are
/// gone.
constexpr double kSuggestiveGap = 2.5;
constexpr double kCleanGap = 4;
/// Noise may pass the edge of its spectrum by this factor, since some points are noisier than others.
constexpr double kEdgeSlack = 1.5;
/// A member lies within this many times the typical distance. Under the floor, distances are rounding.
constexpr double kReach = 3;
constexpr double kDistanceFloor = 1e-6;
constexpr int kMostGaps = 3;

/// Leaves out the rows that lie far from the leading axes, and tests the rest.
std::optional<CleanSubspace> fit_dimension(Matrix rows, Eigenpairs axes, Index dimension, Index span) {
  CleanSubspace subspace;
  Vector distances;
  for (int round = 0;; ++round) {
    subspace.basis = axes.vectors.leftCols(dimension).transpose();
    distances = subspace.distances(rows);
    Vector sorted = distances;
    std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
    // With few dimensions of noise, distances vary more about their median.
    const double limit =
        (kReach + 3 / static_cast<double>(span - dimension)) * sorted[sorted.size() / 2] + kDistanceFloor;
    std::vector<Id> kept = first_ids(rows.rows());
    std::erase_if(kept, [&](Id i) { return distances[i] > limit; });
    if (std::ssize(kept) == rows.rows() || round == 3) break;
    rows = rows(kept, Eigen::indexing::all).eval();
    axes = principal_axes(rows, dimension + 1, 3);
  }
  const Index points = rows.rows();
  if (points < std::max(kLeastMembers, 2 * dimension + 2)) return std::nullopt;
  const double noise = distances.squaredNorm() / static_cast<double>(points);
  const double beyond = std::max(axes.values[dimension], kRounding);
  const bool is_noise = noise < kDistanceFloor * kDistanceFloor ||
                        beyond < kEdgeSlack * noise_edge(noise, points - dimension, span - dimension);
  if (!is_noise || axes.values[dimension - 1] < kCleanGap * beyond || fades_out(axes.values, dimension, span))
    return std::nullopt;
  // The fit has taken up some of the noise. A random point's distance bounds the reach.
  const double typical = std::sqrt(noise) * static_cast<double>(points) / static_cast<double>(points - dimension);
  const double random = std::sqrt(1 - static_cast<double>(dimension) / static_cast<double>(span));
  subspace.reach = std::min(kReach * (typical + kDistanceFloor), (typical + random) / 2);
  return subspace;
}

}  // namespace

Vector CleanSubspace::distances(const Matrix& rows) const {
  return (1 - row_products(rows, basis).rowwise().squaredNorm().array()).max(0).sqrt();
}

std::optional<CleanSubspace> fit_clean_subspace(const Atoms& atoms, std::span<const Id> members, Index span) {
  if (std::ssize(members) < kLeastMembers) return std::nullopt;
  const Matrix rows = rows_of(atoms, spread_sample(members, kCleanSample));
  const Index most = std::min(rows.rows() / 2, span);
  int gaps = 0;
  Index dimension = 1;
  for (const Index width : {kFirstAxes, kMostAxes}) {
    const Eigenpairs axes = principal_axes(rows, std::min(width, most), 3);
    for (; dimension < axes.values.size() && gaps < kMostGaps; ++dimension) {
      if (axes.values[dimension - 1] < kSuggestiveGap * std::max(axes.values[dimension], kRounding)) continue;
      ++gaps;
      if (auto subspace = fit_dimension(rows, axes, dimension, span)) return subspace;
    }
    // A flat start may be the inside of a larger subspace.
    if (most <= width || axes.values[width - 1] < kFlat * axes.values[1]) break;
  }
  return std::nullopt;
}

}  // namespace ensc
