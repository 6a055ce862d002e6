#include "cluster/graph/affinity.hpp"

#include <limits>

#include "cluster/graph/neighbours.hpp"
#include "kernels/tiles.hpp"
#include "parallel/distribute.hpp"

namespace ensc {
namespace {

/// The `most` largest entries of each row, scaled to unit length.
SparseRows unit_rows(const CoefficientRows& rows, Index count, Index most, Signs signs) {
  SparseRows kept;
  std::vector<float> sizes;
  for (Index i = 0; i < count; ++i) {
    const auto [atoms, values] = rows.row(i);
    double peak = std::numeric_limits<double>::min();
    for (const double value : values) peak = std::max(peak, std::abs(value));
    // Rounded magnitudes.
    sizes.resize(values.size());
    for (std::size_t j = 0; j < values.size(); ++j)
      sizes[j] = signs == Signs::positive && values[j] < 0 ? 0 : static_cast<float>(std::abs(values[j]) / peak);
    const kernels::Cutoff cut = std::ssize(values) > most
                                    ? kernels::find_cutoff(sizes, -std::numeric_limits<float>::min(), {most, most})
                                    : kernels::Cutoff{0, 0};
    Index ties = most - cut.above;  // how many entries at that level may stay
    double squares = 0;
    for (std::size_t j = 0; j < values.size(); ++j) {
      if (sizes[j] < cut.level || sizes[j] == 0 || (sizes[j] == cut.level && ties-- <= 0)) continue;
      const double value = std::copysign(sizes[j], values[j]);
      kept.add(rows.slots == nullptr ? atoms[j] : place(rows.slots->slot_of(atoms[j])), value);
      squares += value * value;
    }
    for (double& value : std::span(kept.values).subspan(kept.offsets.back())) value /= std::sqrt(squares);
    kept.end_row();
  }
  return kept;
}

}  // namespace

SparseRows links_of(const Communicator& comm, const Partition& partition, const CoefficientRows& rows,
                    Affinity affinity, Signs signs) {
  SparseRows links;
  comm.together([&] {
    links = unit_rows(rows, partition.mine().size(),
                      affinity.kind == Affinity::Kind::top ? affinity.count : partition.rows(), signs);
  });
  if (affinity.kind == Affinity::Kind::knn) links = nearest_rows(comm, partition, links, affinity.count);
  for (double& value : links.values) value = std::abs(value);
  return links;
}

Graph graph_of(const Communicator& comm, const Partition& partition, const std::vector<WeightedLinks>& parts) {
  // Row by row, so that an entry's terms arrive in the same order on any ranks.
  SparseRows weights = distribute(comm, partition, [&](auto emit) {
    for (Index i = 0, row = partition.mine().begin; i < partition.mine().size(); ++i, ++row) {
      for (const auto& [rows, weight] : parts) {
        for (Index entry = rows.offsets[i]; entry < rows.offsets[i + 1]; ++entry) {
          emit(row, rows.indices[entry], rows.values[entry] * weight / 2);
          emit(rows.indices[entry], row, rows.values[entry] * weight / 2);
        }
      }
    }
  });
  return {comm, partition, std::move(weights)};
}

}  // namespace ensc
