#include "cluster/community/small_graph.hpp"

#include <numeric>

namespace ensc {

double SmallGraph::volume() const { return std::accumulate(volumes.begin(), volumes.end(), 0.0); }

SmallGraph SmallGraph::contracted(std::span<const Id> labels, Index count) const {
  std::vector<Id> first(count, -1);
  std::vector<Id> next(vertices());
  for (auto vertex = static_cast<Id>(vertices() - 1); vertex >= 0; --vertex) {
    if (labels[vertex] >= 0) next[vertex] = std::exchange(first[labels[vertex]], vertex);
  }
  SmallGraph coarse{{}, std::vector<double>(count)};
  WeightsByLabel links(count);
  for (Id label = 0; label < count; ++label) {
    for (Id vertex = first[label]; vertex >= 0; vertex = next[vertex]) {
      coarse.volumes[label] += volumes[vertex];
      for (Index entry = weights.offsets[vertex]; entry < weights.offsets[vertex + 1]; ++entry) {
        if (const Id other = labels[weights.indices[entry]]; other >= 0) links.add(other, weights.values[entry]);
      }
    }
    for (const Id other : links.labels()) {
      if (other != label) coarse.weights.add(other, links[other]);
    }
    coarse.weights.end_row();
    links.clear();
  }
  return coarse;
}

std::vector<double> add_by_label(std::span<const double> values, std::span<const Id> labels, Index count) {
  std::vector<double> sums(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (labels[i] >= 0 && labels[i] < count) sums[labels[i]] += values[i];
  }
  return sums;
}

Index renumber(std::span<Id> labels) {
  std::vector<Id> numbers(labels.empty() ? 0 : 1 + std::ranges::max(labels), -1);
  Id count = 0;
  for (Id& label : labels) {
    if (label >= 0) label = numbers[label] < 0 ? numbers[label] = count++ : numbers[label];
  }
  return count;
}

}  // namespace ensc
