#include "cluster/graph/random_walk.hpp"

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

}  // namespace ensc
