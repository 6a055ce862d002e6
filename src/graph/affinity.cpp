#include "graph/affinity.hpp"

#include "graph/distribute.hpp"
#include "graph/neighbours.hpp"

namespace ensc {
namespace {

/// The `most` largest entries of each row, scaled to unit length.
SparseRows unit_rows(const CoefficientRows& rows, Index count, Index most) {
  SparseRows kept;
  std::vector<float> sizes;
  for (Index i = 0; i < count; ++i) {
    const auto [atoms, values] = rows.row(i);
    double peak = 0;
    for (const double value : values) peak = std::max(peak, std::abs(value));
    const auto rounded = [&](double value) { return static_cast<float>(value / peak); };
    float least = 0;
    Index ties = std::ssize(values);  // how many entries equal to the least may stay
    if (std::ssize(values) > most) {
      sizes.clear();
      for (const double value : values) sizes.push_back(std::abs(rounded(value)));
      std::partial_sort(sizes.begin(), sizes.begin() + most, sizes.end(), std::greater());
      least = sizes[most - 1];
      ties = std::count(sizes.begin(), sizes.begin() + most, least);
    }
    double squares = 0;
    for (std::size_t j = 0; j < values.size(); ++j) {
      const double value = rounded(values[j]);
      if (value == 0 || std::abs(value) < least || (std::abs(value) == least && ties-- <= 0)) continue;
      kept.add(rows.vertex_of == nullptr ? atoms[j] : rows.vertex_of[atoms[j]], value);
      squares += value * value;
    }
    for (double& value : std::span(kept.values).subspan(kept.offsets.back())) value /= std::sqrt(squares);
    kept.end_row();
  }
  return kept;
}

}  // namespace

Graph build_affinity(const Communicator& comm, const Partition& partition, const CoefficientRows& coefficients,
                     Affinity affinity) {
  SparseRows links;
  comm.together([&] {
    links = unit_rows(coefficients, partition.mine().size(),
                      affinity.kind == Affinity::Kind::top ? affinity.count : partition.rows());
  });
  if (affinity.kind == Affinity::Kind::knn) links = nearest_rows(comm, partition, links, affinity.count);
  SparseRows weights = distribute(comm, partition, [&](auto emit) {
    for_each_entry(links, partition.mine().begin, [&](Index row, Index column, double value) {
      emit(row, column, std::abs(value) / 2);
      emit(column, row, std::abs(value) / 2);
    });
  });
  return {comm, partition, std::move(weights)};
}

}  // namespace ensc
