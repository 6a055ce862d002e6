#include "products/gram_table.hpp"

#include "core/sampling.hpp"
#include "core/tuning.hpp"
#include "kernels/products.hpp"

namespace ensc {

GramTable::GramTable(const Atoms& atoms, Team& team) : count_(atoms.count) {
  if (!tuning::tabulates(atoms.count, atoms.dimension, atoms.is_sparse())) return;
  products_ = team.allocate<double>(atoms.count * atoms.count);
  atoms.is_sparse() ? fill_sparsely(atoms, team) : fill_densely(atoms, team);
}

void GramTable::fill_densely(const Atoms& atoms, Team& team) {
  Eigen::Map<Matrix> table(products_.get(), atoms.count, atoms.count);
  const std::vector<Id> ids = first_ids(atoms.count);
  constexpr Index band = 48;
  const Index bands = divide_up(atoms.count, band);
  team.for_each(bands * bands, [&](Index pair) {
    const Range rows = block_range(pair / bands, band, atoms.count);
    const Range columns = block_range(pair % bands, band, atoms.count);
    if (columns.begin > rows.begin) return;
    Scratch<double> memory;
    const auto both = memory.block(2 * band, atoms.dimension);
    const auto left = both.part(0, 0, rows.size(), atoms.dimension);
    const auto right = both.part(band, 0, columns.size(), atoms.dimension);
    atoms.load(std::span(ids).subspan(rows.begin, rows.size()), left);
    auto part = table.block(rows.begin, columns.begin, rows.size(), columns.size());
    if (columns.begin == rows.begin) return kernels::gram(left, block_of(part));
    atoms.load(std::span(ids).subspan(columns.begin, columns.size()), right);
    kernels::row_products(left, right, block_of(part));
    table.block(columns.begin, rows.begin, columns.size(), rows.size()) = part.transpose();
  });
}

void GramTable::fill_sparsely(const Atoms& atoms, Team& team) {
  constexpr Index width = 8;  // a cache line
  Eigen::Map<Matrix> table(products_.get(), atoms.count, atoms.count);
  const std::vector<Id> ids = first_ids(atoms.count);
  team.for_blocks(atoms.count, 16 * width, [&](Range band) {
    std::vector<double> memory((atoms.dimension + 1) * width);
    double* columns = cache_aligned(memory.data());
    Matrix products(band.end, width);
    for (Index first = band.begin; first < band.end; first += width) {
      const Index end = std::min(first + width, band.end);
      const auto write = [&](double factor) {
        for (Index id = first; id < end; ++id)
          atoms.for_each_stored(
              ids[id], [&](Id feature, double value) { columns[feature * width + id - first] = factor * value; });
      };
      write(1);
      atoms.multiply(std::span(ids).first(end), columns, products.data());
      write(0);
      for (Index other = 0; other < end; ++other) {
        for (Index id = std::max(first, other); id < end; ++id)
          table(other, id) = table(id, other) =
              products(other, id - first) * atoms.scales[id] * atoms.scales[other];
      }
    }
  });
}

}  // namespace ensc
