#include "cluster/scores/preservation.hpp"

#include "cluster/spectral/eigensolver.hpp"
#include "parallel/distribute.hpp"

namespace ensc {

Preservation measure_preservation(const Communicator& comm, const Coefficients& coefficients,
                                  std::span<const Id> classes) {
  FixedSum partial(1, 3, 2.0 * static_cast<double>(coefficients.targets));
  for (Index i = 0; i < coefficients.rows.rows(); ++i) {
    const Id own = classes[coefficients.first + i];
    std::array<double, 2> mass{};  // inside and outside
    for (Index entry = coefficients.rows.offsets[i]; entry < coefficients.rows.offsets[i + 1]; ++entry) {
      const Id other = classes[coefficients.rows.indices[entry]];
      if (own >= 0 && other >= 0) mass[other == own ? 0 : 1] += std::abs(coefficients.rows.values[entry]);
    }
    if (mass[0] + mass[1] > 0)
      partial.add(Eigen::RowVector3d(1, mass[1] == 0 ? 1 : 0, mass[1] / (mass[0] + mass[1])));
  }
  const Matrix totals = comm.total(partial);
  return {totals(1) / totals(0), totals(2) / totals(0)};
}

std::vector<double> measure_connectivity(const Communicator& comm, const SparseRows& affinity,
                                         std::span<const Id> classes, Index count) {
  std::vector<Id> sizes(count);
  std::vector<Id> place(classes.size());  // within the point's class
  for (std::size_t point = 0; point < classes.size(); ++point) {
    if (classes[point] >= 0) place[point] = sizes[classes[point]]++;
  }
  const Index first = Partition(comm, std::ssize(classes)).mine().begin;
  std::vector<std::vector<Entry>> edges(count);
  for_each_entry(affinity, first, [&](Index row, Index column, double value) {
    if (classes[row] >= 0 && classes[row] == classes[column])
      edges[classes[row]].push_back({place[row], place[column], std::abs(value) / 2});
  });
  std::vector<double> connectivity(count, NAN);
  for (Index c = 0; c < count; ++c) {
    if (sizes[c] < 2) continue;
    const Partition partition(comm, sizes[c]);
    const Graph graph(
        comm, partition, distribute(comm, partition, [&](auto emit) {
          for (const Entry& edge : edges[c]) {  // both ways, since a Graph must be symmetric whatever a file held
            emit(edge.row, edge.column, edge.value);
            emit(edge.column, edge.row, edge.value);
          }
        }));
    const Components components = find_components(graph);
    connectivity[c] =
        components.sizes.size() > 1 ? 0 : 1 - Eigensolver(graph, components, 1, 2, 0).converge(2).values[1];
  }
  return connectivity;
}

}  // namespace ensc
