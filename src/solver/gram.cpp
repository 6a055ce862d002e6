#include "solver/gram.hpp"

#include "core/sampling.hpp"

namespace ensc {

double GramSource::bytes(Index atoms, Index dimension) {
  // Beyond these sizes, a look-up misses the cache and costs as much as the product.
  const bool tabulate = dimension >= 128 && atoms <= std::min<Index>(4096, 8 * dimension);
  return tabulate ? static_cast<double>(atoms * atoms * sizeof(double)) : 0;
}

GramSource::GramSource(const Atoms& atoms, Team& team) : atoms_(atoms) {
  if (bytes(atoms.count, atoms.dimension) == 0) return;
  table_ = team.allocate<double>(atoms.count * atoms.count);
  Eigen::Map<Matrix> table(table_.get(), atoms.count, atoms.count);
  const std::vector<Id> ids = first_ids(atoms.count);
  constexpr Index band = 240;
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
    if (columns.begin == rows.begin) return kernels::gram(kernels::Block<const double>(left), block_of(part));
    atoms.load(std::span(ids).subspan(columns.begin, columns.size()), right);
    kernels::row_products(left, right, block_of(part));
    table.block(columns.begin, rows.begin, columns.size(), rows.size()) = part.transpose();
  });
}

void GramSource::fill(std::span<const Id> ids, bool rough, kernels::Block<double> out) const {
  const Index count = std::ssize(ids);
  const auto compute = [&]<class T>(Scratch<T>& memory) {
    const auto rows = memory.block(count, atoms_.dimension);
    atoms_.load(ids, rows);
    kernels::gram(kernels::Block<const T>(rows), out);
  };
  thread_local Scratch<float> floats;
  thread_local Scratch<double> doubles;
  if (!table_) return rough ? compute(floats) : compute(doubles);
  for (Index i = 0; i < count; ++i) {
    const double* row = table_.get() + ids[i] * atoms_.count;
    for (Index j = 0; j <= i; ++j) out(i, j) = out(j, i) = row[ids[j]];
  }
}

}  // namespace ensc
