#include "cluster/community/consensus.hpp"

#include "cluster/community/measures.hpp"

namespace ensc {
namespace {

constexpr int kMostIterations = 8;

/// Counts the points with each pair of labels: `rows` by row, `columns` by column. Label -1 has the first of each.
Matrix cross_table(const Communicator& comm, OwnLabels rows, OwnLabels columns, Index clusters) {
  MatrixOf<Index> counts = MatrixOf<Index>::Zero(clusters + 1, clusters + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) ++counts(rows[i] + 1, columns[i] + 1);
  comm.sum({counts.data(), static_cast<std::size_t>(counts.size())});
  return counts.cast<double>();
}

/// The centres of clusters, in the space of the voters' indicator vectors.
struct Centres {
  std::vector<Matrix> shares;  // for each voter, a row per label and a column per cluster
  Eigen::RowVectorXd sizes;
  Eigen::RowVectorXd squares;  // their squared lengths

  Centres(const Communicator& comm, std::span<const OwnLabels> voters, OwnLabels labels, Index clusters)
      : squares(Eigen::RowVectorXd::Zero(clusters)) {
    for (const OwnLabels voter : voters) {
      const Matrix counts = cross_table(comm, voter, labels, clusters).rightCols(clusters);
      sizes = counts.colwise().sum();
      squares += shares.emplace_back(counts.array().rowwise() / sizes.array().max(1)).colwise().squaredNorm();
    }
  }
  [[nodiscard]] Index filled() const { return (sizes.array() > 0).count(); }
  /// Rises as the squared distances to the centres fall.
  [[nodiscard]] double fit() const { return sizes.dot(squares); }
};

/// Lloyd's iteration. Returns the fit.
double settle(const Communicator& comm, std::span<const OwnLabels> voters, Index clusters,
              std::vector<Id>& labels) {
  Centres centres(comm, voters, labels, clusters);
  Eigen::RowVectorXd gains(clusters);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    std::vector<Id> moved = labels;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (std::ranges::all_of(voters, [&](OwnLabels voter) { return voter[i] < 0; })) continue;
      gains = -centres.squares / 2;
      for (std::size_t j = 0; j < voters.size(); ++j) gains += centres.shares[j].row(voters[j][i] + 1);
      gains.maxCoeff(&moved[i]);
    }
    Centres next(comm, voters, moved, clusters);
    if (next.filled() != centres.filled() || next.fit() <= centres.fit()) break;
    centres = std::move(next);
    labels = std::move(moved);
  }
  return centres.fit();
}

}  // namespace

std::vector<Id> find_consensus(const Communicator& comm, std::span<const OwnLabels> voters, Index clusters,
                               Index starts) {
  std::vector<Id> best;
  double best_fit = -1;
  for (const OwnLabels start : voters.first(std::min(starts, std::ssize(voters)))) {
    std::vector<Id> labels(start.begin(), start.end());
    if (const double fit = settle(comm, voters, clusters, labels); fit > best_fit) {
      best_fit = fit;
      best = std::move(labels);
    }
  }
  return best;
}

double adjusted_rand_of(const Communicator& comm, OwnLabels one, OwnLabels other, Index clusters) {
  const Matrix counts = cross_table(comm, one, other, clusters);
  const double points = counts.sum();
  const auto together = [&](const auto& sizes) { return (sizes.squaredNorm() - points) / (points * (points - 1)); };
  return adjusted_rand(together(counts), together(counts.rowwise().sum()), together(counts.colwise().sum()));
}

std::vector<float> measure_agreement(const Communicator& comm, OwnLabels labels, std::span<const OwnLabels> others,
                                     Index clusters) {
  std::vector<float> agreement(labels.size());
  for (const OwnLabels other : others) {
    Matrix shares = cross_table(comm, labels, other, clusters);
    shares /= shares.sum();
    const Vector ours = shares.rowwise().sum();
    const Vector theirs = shares.colwise().sum();
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] < 0 || other[i] < 0) continue;
      const double one = ours[labels[i] + 1];
      const double another = theirs[other[i] + 1];
      const auto jaccard = [&](double both) { return both / (one + another - both); };
      const double chance = jaccard(one * another);
      const double found = jaccard(shares(labels[i] + 1, other[i] + 1));
      agreement[i] += static_cast<float>(std::max(found - chance, 0.0) / std::max(1 - chance, 1e-9) /
                                         static_cast<double>(others.size()));
    }
  }
  for (float& value : agreement) value = std::min(value, 1.0F);
  return agreement;
}

}  // namespace ensc
