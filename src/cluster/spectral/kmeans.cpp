#include "cluster/spectral/kmeans.hpp"

#include <numeric>

#include "kernels/products.hpp"

namespace ensc {
namespace {

using Rows = MatrixOf<float>;
constexpr int kMostIterations = 100;

/// Gives each unit-length row its nearest centre. Returns a row per cluster: the sum of its members, then their
/// count, their squared distances, and how many are new.
Matrix assign(const ConstView<float>& points, const Rows& centres, std::span<Id> labels) {
  const Index width = points.cols();
  const Rows products = row_products(ConstView<float>(centres), points);
  Eigen::ArrayXf least = Eigen::ArrayXf::Constant(points.rows(), HUGE_VALF);
  std::vector<Id> nearest(points.rows());
  for (Id c = 0; c < centres.rows(); ++c) {
    const float offset = 1 + centres.row(c).squaredNorm();
    const float* row = products.row(c).data();
    for (Index i = 0; i < points.rows(); ++i) {
      const float distance = offset - 2 * row[i];
      nearest[i] += (c - nearest[i]) & -static_cast<Id>(distance < least[i]);  // no branch, so that it vectorises
      least[i] = std::min(least[i], distance);
    }
  }
  Matrix sums = Matrix::Zero(centres.rows(), width + 3);
  for (Index i = 0; i < points.rows(); ++i) {
    if (labels[i] < 0) continue;
    auto sum = sums.row(nearest[i]);
    sum.head(width) += points.row(i).cast<double>();
    sum[width] += 1;
    sum[width + 1] += least[i];
    sum[width + 2] += std::exchange(labels[i], nearest[i]) != nearest[i] ? 1 : 0;
  }
  return sums;
}

/// Lloyd's iteration, until at most one point in 10,000 moves. Returns the sum of squared distances.
double lloyd(Rows& centres, const std::function<Matrix()>& assign_all) {
  const Index width = centres.cols();
  for (int iteration = 0;; ++iteration) {
    const Matrix sums = assign_all();
    if (iteration == kMostIterations ||
        (iteration > 0 && sums.col(width + 2).sum() <= 1e-4 * sums.col(width).sum()))
      return sums.col(width + 1).sum();
    for (Index c = 0; c < centres.rows(); ++c) {
      if (sums(c, width) > 0) centres.row(c) = (sums.row(c).head(width) / sums(c, width)).cast<float>();
    }
  }
}

/// Each centre is the best of a few draws, weighted by squared distance from the centres so far.
Rows seed_centres(const Rows& points, Index clusters, Random random) {
  Rows centres(clusters, points.cols());
  Eigen::RowVectorXf distances = Eigen::RowVectorXf::Constant(points.rows(), 4);
  std::vector<double> running(points.rows());
  for (Index c = 0; c < clusters; ++c) {
    std::inclusive_scan(distances.begin(), distances.end(), running.begin(), std::plus(), 0.0);
    Rows draws(c == 0 ? 1 : 2 + static_cast<Index>(std::log(clusters)), points.cols());
    for (auto draw : draws.rowwise()) {
      draw = points.row(std::upper_bound(running.begin(), running.end() - 1, random.uniform() * running.back()) -
                        running.begin());
    }
    Rows after = row_products(ConstView<float>(draws), ConstView<float>(points));
    for (auto row : after.rowwise()) row = (2 - 2 * row.array()).max(0).min(distances.array());
    Index best = 0;
    after.rowwise().sum().minCoeff(&best);
    centres.row(c) = draws.row(best);
    distances = after.row(best);
  }
  return centres;
}

/// The same rows on every rank: those whose random draw falls under the wanted share.
Rows gather_sample(const Communicator& comm, const Partition& partition, const Rows& points,
                   std::span<const Id> labels, Index wanted, std::uint64_t seed) {
  const auto share = static_cast<double>(wanted) / static_cast<double>(comm.total(std::ranges::count(labels, 0)));
  std::vector<float> chosen;
  for (Index i = 0; i < points.rows(); ++i) {
    if (labels[i] == 0 && Random(~seed, partition.mine().begin + i).uniform() < share)
      chosen.insert(chosen.end(), points.row(i).begin(), points.row(i).end());
  }
  const std::vector<float> all = comm.gather(chosen);
  return Eigen::Map<const Rows>(all.data(), std::ssize(all) / points.cols(), points.cols());
}

Rows best_restart(const Communicator& comm, const Rows& sample, Index clusters, int restarts, std::uint64_t seed) {
  std::vector<Rows> results(restarts);
  FixedSum costs(restarts, 1, 8.0 * static_cast<double>(sample.rows()));
  comm.share(restarts, [&](Index restart) {
    Rows& centres = results[restart] = seed_centres(sample, clusters, Random(seed, restart));
    std::vector<Id> labels(sample.rows());
    costs.add(Matrix::Constant(1, 1, lloyd(centres, [&] { return assign(sample, centres, labels); })), restart);
  });
  // Costs that differ by rounding alone go to the first restart.
  const Vector totals = comm.total(costs);
  const double tied = totals.minCoeff() + 1e-6 * static_cast<double>(sample.rows());
  const Rows& best =
      results[std::ranges::find_if(totals, [&](double cost) { return cost <= tied; }) - totals.begin()];
  const std::vector<float> centres = comm.gather(std::vector(best.data(), best.data() + best.size()));
  return Eigen::Map<const Rows>(centres.data(), clusters, sample.cols());
}

/// With fewer distinct directions than clusters, some are empty. Each takes a point from the largest.
void fill_empty_clusters(std::vector<Id>& labels, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Id label : labels) {
    if (label >= 0) ++sizes[label];
  }
  for (Id c = 0; c < clusters; ++c) {
    const auto largest = std::ranges::max_element(sizes);
    if (sizes[c] > 0 || *largest < 2) continue;
    *std::ranges::find(labels, largest - sizes.begin()) = c;
    --*largest;
  }
}

}  // namespace

std::vector<Id> cluster_directions(const Communicator& comm, const Partition& partition, const Matrix& rows,
                                   Index clusters, int restarts, std::uint64_t seed) {
  Rows points(rows.rows(), rows.cols());
  std::vector<Id> labels(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    points.row(i) = rows.row(i).normalized().cast<float>();
    labels[i] = rows.row(i).isZero(0) ? -1 : 0;
  }
  const Rows sample = gather_sample(comm, partition, points, labels, std::max<Index>(6000, 30 * clusters), seed);
  Rows centres = best_restart(comm, sample, clusters, restarts, seed);
  lloyd(centres, [&] {
    FixedSum sums(clusters, rows.cols() + 3, 8.0 * static_cast<double>(partition.rows()));
    partition.for_blocks(comm, [&](Range block) {
      sums.add(assign(points.middleRows(block.begin, block.size()), centres,
                      std::span(labels).subspan(block.begin, block.size())));
    });
    return comm.total(sums);
  });
  labels = comm.gather(labels);
  fill_empty_clusters(labels, clusters);
  return labels;
}

}  // namespace ensc
