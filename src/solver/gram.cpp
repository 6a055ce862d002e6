#include "solver/gram.hpp"

#include "core/sampling.hpp"

namespace ensc {
namespace {

/// Room for products to grow in place, and for the kernels' overhang.
constexpr Index kSpareRows = 28;

/// Then the table stays in cache, and is quick to fill.
bool tabulates(Index atoms, Index dimension) { return dimension >= 128 && atoms <= 1024; }

}  // namespace

double GramSource::bytes(Index atoms, Index dimension) {
  return static_cast<double>(sizeof(double) * atoms * (Heads::kAxes + (tabulates(atoms, dimension) ? atoms : 0)));
}

GramSource::GramSource(const Atoms& atoms, Team& team) : atoms_(atoms), heads_(atoms, team) {
  if (!tabulates(atoms.count, atoms.dimension)) return;
  table_ = team.allocate<double>(atoms.count * atoms.count);
  Eigen::Map<Matrix> table(table_.get(), atoms.count, atoms.count);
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

kernels::Block<double> GramSource::products(std::span<const Id> ids, const Target& target, bool rough,
                                            Index known) const {
  thread_local Scratch<double> memory;
  thread_local kernels::Block<double> out;
  thread_local std::vector<double> diagonal;
  const Index count = std::ssize(ids);

  if (known == 0 || count + 4 > out.rows) {
    known = 0;
    out = memory.block(count + kSpareRows, count + kSpareRows);
  }
  for (Index i = 0; i < known; ++i) out(i, i) = diagonal[i];
  const Index dimension = atoms_.dimension;
  const auto fresh = ids.subspan(known);
  if (table_) {
    for (Index i = 0; i < count; ++i) {
      const double* row = table_.get() + ids[i] * atoms_.count;
      for (Index j = i < known ? known : 0; j < count; ++j) out(i, j) = row[ids[j]];
    }
    if (target.atom < 0) atoms_.dot(ids, target.vector.data(), out.row(count));
    for (Index j = 0; j < count && target.atom >= 0; ++j)
      out(count, j) = table_[target.atom * atoms_.count + ids[j]];
  } else if (rough) {
    thread_local Scratch<std::int16_t> scratch;
    const auto rows = scratch.block(count + 1, round_up(dimension, 32));
    const double step = std::max(atoms_.longest, target.length) / 32700;
    for (Index i = known; i <= count; ++i) std::fill_n(rows.row(i) + rows.columns - 32, 32, 0);

    atoms_.load(fresh, step, rows.part(known, 0, count - known, dimension));

    const double one = 1;
    Atoms{target.vector.data(), Stored::float64, 1, dimension, &one}.load(std::array{0}, step,
                                                                          rows.part(count, 0, 1, dimension));
    kernels::gram(rows, step, out, known / 4 * 4);
  } else {
    thread_local Scratch<double> scratch;
    const auto rows = scratch.block(count + 1, dimension);
    atoms_.load(fresh, rows.part(known, 0, count - known, dimension));
    std::ranges::copy(target.vector, rows.row(count));
    kernels::gram(rows, out.part(0, 0, count + 1, count + 1), known / 4 * 4);
  }
  diagonal.resize(count);
  for (Index i = 0; i < count; ++i) diagonal[i] = out(i, i);
  return out.part(0, 0, count + 1, count);
}

}  // namespace ensc
