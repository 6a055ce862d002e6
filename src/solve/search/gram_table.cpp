#include "solve/search/gram_table.hpp"

#include "base/sampling.hpp"
#include "kernels/short_rows.hpp"
#include "solve/search/tuning.hpp"

namespace ensc {
namespace {

/// The products of dense atoms: a row for each of `left`, and a column for each of `right`.
Matrix products_between(const Atoms& atoms, std::span<const Id> left, std::span<const Id> right) {
  if (!atoms.is_short) return row_products(rows_of(atoms, left), rows_of(atoms, right));
  const Index count = std::ssize(left) + std::ssize(right);
  ShortRows both;
  both.resize(count, atoms.dimension);
  both.copy(0, atoms, right);
  both.copy(std::ssize(right), atoms, left);
  Matrix all(round_up(count, 4), round_up(count, 4));
  both.multiply(block_of(all), std::ssize(right));
  return all.block(std::ssize(right), 0, std::ssize(left), std::ssize(right));
}

}  // namespace

GramTable::GramTable(const Atoms& atoms, Team& team) : count_(atoms.count) {
  if (!tuning::tabulates(atoms.count, atoms.dimension, atoms.is_sparse())) return;
  products_ = team.allocate<double>(atoms.count * atoms.count);
  atoms.is_sparse() ? fill_sparsely(atoms, team) : fill_densely(atoms, team);
}

void GramTable::fill_densely(const Atoms& atoms, Team& team) {
  Eigen::Map<Matrix> table(products_.get(), atoms.count, atoms.count);
  const std::vector<Id> ids = first_ids(atoms.count);
  constexpr Index height = 48;
  const Index width = atoms.is_short ? 4 * height : height;
  const Index across = divide_up(atoms.count, width);
  team.for_each(divide_up(atoms.count, height) * across, [&](Index block) {
    const Range rows = block_range(block / across, height, atoms.count);
    if (block % across * width >= rows.end) return;
    const Range columns = block_range(block % across, width, rows.end);
    const Matrix part = products_between(atoms, std::span(ids).subspan(rows.begin, rows.size()),
                                         std::span(ids).subspan(columns.begin, columns.size()));
    table.block(rows.begin, columns.begin, rows.size(), columns.size()) = part;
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
