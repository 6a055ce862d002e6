#include <map>

#include "cluster/community/measures.hpp"
#include "ensc/evaluation.hpp"

namespace ensc {
namespace {

using Counts = std::map<std::pair<Id, Id>, double>;  // by cluster and class

/// The largest total of a one-to-one matching of rows to columns, by shortest augmenting paths. rows <= columns.
double best_matching(const Matrix& gains) {
  const Index columns = gains.cols();
  Vector row_price = Vector::Zero(gains.rows());
  Vector column_price = Vector::Zero(columns + 1);
  std::vector<Index> row_of(columns + 1, -1);  // the last column holds the row being placed
  for (Index row = 0; row < gains.rows(); ++row) {
    row_of[columns] = row;
    std::vector<double> slack(columns, HUGE_VAL);
    std::vector<Index> came_from(columns);
    std::vector<bool> reached(columns + 1);
    Index at = columns;
    while (row_of[at] >= 0) {
      reached[at] = true;
      Index next = -1;
      for (Index j = 0; j < columns; ++j) {
        if (reached[j]) continue;
        if (const double cost = -gains(row_of[at], j) - row_price[row_of[at]] - column_price[j]; cost < slack[j]) {
          slack[j] = cost;
          came_from[j] = at;
        }
        if (next < 0 || slack[j] < slack[next]) next = j;
      }
      const double step = slack[next];
      for (Index j = 0; j <= columns; ++j) {
        if (reached[j]) {
          row_price[row_of[j]] += step;
          column_price[j] -= step;
        } else {
          slack[j] -= step;
        }
      }
      at = next;
    }
    for (; at != columns; at = came_from[at]) row_of[at] = row_of[came_from[at]];
  }
  double total = 0;
  for (Index j = 0; j < columns; ++j) total += row_of[j] >= 0 ? gains(row_of[j], j) : 0;
  return total;
}

double matched_points(const Counts& counts) {
  Index clusters = 0;
  Index classes = 0;
  for (const auto& [cell, count] : counts) {
    clusters = std::max<Index>(clusters, cell.first + 1);
    classes = std::max<Index>(classes, cell.second + 1);
  }
  Matrix gains = Matrix::Zero(clusters, classes);
  for (const auto& [cell, count] : counts) {
    if (cell.first >= 0) gains(cell.first, cell.second) = count;
  }
  return best_matching(clusters <= classes ? gains : Matrix(gains.transpose()));
}

struct Spread {
  double entropy = 0;
  double pairs = 0;
};

template <class Key>
Spread spread_of(const std::map<Key, double>& counts, double total) {
  Spread spread;
  for (const auto& [key, count] : counts) {
    spread.entropy -= count / total * std::log(count / total);
    spread.pairs += count * (count - 1) / 2;
  }
  return spread;
}

}  // namespace

Scores score_labels(std::span<const Id> labels, std::span<const Id> classes) {
  Scores scores;
  Counts cells;
  std::map<Id, double> cluster_sizes;
  std::map<Id, double> class_sizes;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    ++(classes[i] < 0 ? scores.missing : scores.scored);
    if (classes[i] >= 0) ++cells[{labels[i], classes[i]}];
  }
  if (scores.scored == 0) return scores;
  for (const auto& [cell, count] : cells) {
    cluster_sizes[cell.first] += count;
    class_sizes[cell.second] += count;
  }
  const auto total = static_cast<double>(scores.scored);
  const Spread joint = spread_of(cells, total);
  const Spread found = spread_of(cluster_sizes, total);
  const Spread known = spread_of(class_sizes, total);
  scores.accuracy = matched_points(cells) / total;
  const double entropies = found.entropy + known.entropy;
  scores.nmi = entropies > 0 ? std::max(2 * (entropies - joint.entropy) / entropies, 0.0) : 1;
  const double pairs = std::max(total * (total - 1) / 2, 1.0);
  scores.ari = adjusted_rand(joint.pairs / pairs, found.pairs / pairs, known.pairs / pairs);
  return scores;
}

}  // namespace ensc
