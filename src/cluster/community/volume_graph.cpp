#include "cluster/community/volume_graph.hpp"

#include "base/random.hpp"
#include "parallel/distribute.hpp"

namespace ensc {
namespace {

/// Half the vertices may move in each round, so that neighbours seldom swap places.
constexpr int kPolishRounds = 8;
/// Keeps the volume of a vertex without edges positive.
constexpr double kLeastMass = 1e-12;

}  // namespace

SparseRows contract(const Communicator& comm, const SparseRows& rows, Index first_row, std::span<const Id> labels,
                    Index count) {
  return distribute(comm, Partition(comm, count), [&](auto emit) {
    for_each_entry(rows, first_row, [&](Index row, Index column, double weight) {
      const Id one = labels[row];
      const Id other = labels[column];
      if (one != other && std::min(one, other) >= 0 && std::max(one, other) < count) emit(one, other, weight);
    });
  });
}

VolumeGraph::VolumeGraph(Graph graph, std::span<const double> masses)
    : graph_(std::move(graph)), volumes_(graph_.degrees().begin(), graph_.degrees().begin() + graph_.own()) {
  const std::vector<Id> all(graph_.partition().rows());
  const auto add_up = [&] {
    const double largest = graph_.comm().max(volumes_.empty() ? 0 : std::ranges::max(volumes_));
    volume_ = (1 + largest) * static_cast<double>(all.size());  // a bound, for the sum
    volume_ = std::max(volumes_by(all, 1)[0], 1.0);
  };
  add_up();
  const double typical = std::max(volume_ / static_cast<double>(all.size()), 1.0);
  for (Index i = 0; i < graph_.own(); ++i) volumes_[i] += (masses[i] - 1 + kLeastMass) * typical;
  add_up();
}

Vector VolumeGraph::volumes_by(std::span<const Id> labels, Index count) const {
  FixedSum sums(count, 1, 2 * volume_);
  const Index first = graph_.partition().mine().begin;
  graph_.partition().for_blocks(graph_.comm(), [&](Range block) {
    const auto part = add_by_label(std::span(volumes_).subspan(block.begin, block.size()),
                                   labels.subspan(first + block.begin), count);
    sums.add(Eigen::Map<const Matrix>(part.data(), count, 1));
  });
  return graph_.comm().total(sums);
}

void VolumeGraph::polish(std::vector<Id>& labels, Index count, double least_gain) const {
  const SparseRows& weights = graph_.weights();
  const Index first = graph_.partition().mine().begin;
  const auto moves = [&](Id label) { return label >= 0 && label < count; };
  Vector volumes = volumes_by(labels, count);
  for (int round = 0; round < kPolishRounds; ++round) {
    std::vector<Id> own(labels.begin() + first, labels.begin() + first + graph_.own());
    graph_.partition().for_blocks(graph_.comm(), [&](Range block) {
      WeightsByLabel links(count);

      for (Index i = block.begin; i < block.end; ++i, links.clear()) {
        const Id label = own[i];
        if (!moves(label) || (Random(round / 2, first + i).bits() + round) % 2 == 0) continue;
        for (Index entry = weights.offsets[i]; entry < weights.offsets[i + 1]; ++entry) {
          if (const Id other = labels[weights.indices[entry]]; moves(other))
            links.add(other, weights.values[entry]);
        }
        double most = links[label] + least_gain * volumes_[i];
        for (const Id other : links.labels()) {
          if (links[other] > most) most = links[own[i] = other];
        }
      }
    });
    std::vector<Id> moved = graph_.comm().gather(own);
    const Vector after = volumes_by(moved, count);
    if ((after.array() > 0).count() < (volumes.array() > 0).count()) return;
    labels = std::move(moved);
    volumes = after;
  }
}

double VolumeGraph::modularity(std::span<const Id> labels, Index count) const {
  const SparseRows& weights = graph_.weights();
  const Index first = graph_.partition().mine().begin;
  FixedSum across(1, 1, 2 * volume_);
  graph_.partition().for_blocks(graph_.comm(), [&](Range block) {
    double sum = 0;
    for (Index i = block.begin; i < block.end; ++i) {
      for (Index entry = weights.offsets[i]; entry < weights.offsets[i + 1]; ++entry)
        sum += labels[weights.indices[entry]] == labels[first + i] ? 0 : weights.values[entry];
    }
    across.add(Matrix::Constant(1, 1, sum));
  });
  const double share = graph_.comm().total(across)(0) / volume_;
  return 1 - share - (volumes_by(labels, count) / volume_).squaredNorm();
}

}  // namespace ensc
