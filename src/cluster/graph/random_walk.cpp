#include "cluster/graph/random_walk.hpp"

#include "parallel/distribute.hpp"

namespace ensc {

std::vector<float> chance_to_stay(const Graph& graph, std::span<const Id> labels, int steps) {
  const SparseRows& weights = graph.weights();
  std::vector<float> chances(graph.own_and_ghosts(), 1);
  for (int step = 0; step < steps; ++step) {
    const std::vector<float> last = chances;
    graph.partition().for_blocks(graph.comm(), [&](Range block) {
      for (Index i = block.begin; i < block.end; ++i) {
        double sum = 0;
        for (Index entry = weights.offsets[i]; entry < weights.offsets[i + 1]; ++entry) {
          if (labels[weights.indices[entry]] == labels[graph.global(i)])
            sum += weights.values[entry] * last[graph.local_columns()[entry]];
        }
        if (graph.degrees()[i] > 0) chances[i] = static_cast<float>(sum / graph.degrees()[i]);
      }
    });
    graph.fetch_ghosts(chances.data());
  }
  chances.resize(graph.own());
  return chances;
}

SparseRows flow_after_walk(const Communicator& comm, const Partition& partition, SparseRows links, int steps) {
  for (double& value : links.values) value *= value;
  const auto arrivals = [&](auto emit) {
    for_each_entry(links, partition.mine().begin, [&](Index from, Index to, double chance) {
      emit(to, from, chance);
      emit(from, to, 0);  // a Graph's pattern is symmetric
    });
  };
  const Graph graph(comm, partition, distribute(comm, partition, arrivals));
  const SparseRows& chances = graph.weights();
  std::vector<double> walkers(graph.own_and_ghosts(), 1);
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> last = std::exchange(walkers, std::vector<double>(walkers.size()));
    partition.for_blocks(comm, [&](Range block) {
      for (Index i = block.begin; i < block.end; ++i) {
        for (Index entry = chances.offsets[i]; entry < chances.offsets[i + 1]; ++entry)
          walkers[i] += chances.values[entry] * last[graph.local_columns()[entry]];
      }
    });
    graph.fetch_ghosts(walkers.data());
  }
  constexpr double least = 1e-3;  // keeps every vertex in the graph
  for (Index i = 0; i < links.rows(); ++i) {
    for (Index entry = links.offsets[i]; entry < links.offsets[i + 1]; ++entry)
      links.values[entry] *= std::clamp(walkers[i], least, 1.0);
  }
  return links;
}

}  // namespace ensc
