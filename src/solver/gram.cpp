#include "solver/gram.hpp"

#include "core/sampling.hpp"
#include "core/tuning.hpp"

namespace ensc {
namespace {

/// Room for products to grow in place, and for the kernels' overhang.
constexpr Index kSpareRows = 28;
/// The longest vector takes this many steps of a 16-bit integer.
constexpr double kCoarseSteps = 32700;

}  // namespace

GramTable::GramTable(const Atoms& atoms, Team& team) : count_(atoms.count) {
  if (!tuning::tabulates(atoms.count, atoms.dimension)) return;
  products_ = team.allocate<double>(atoms.count * atoms.count);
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

bool GramMatrix::has_coarse(const Atoms& atoms, const GramTable& table) {
  return table.empty() && atoms.dimension >= tuning::kLeastCoarseDimension;
}

void GramMatrix::start(const Of& of) {
  of_.emplace(of);
  ids_.clear();
}

void GramMatrix::look_up(std::span<const Id> ids, Index known) {
  const Index count = std::ssize(ids);
  for (Index i = 0; i < count; ++i) {
    const double* row = of_->table.row(ids[i]);
    for (Index j = i < known ? known : 0; j < count; ++j) products_(i, j) = row[ids[j]];
  }
  if (of_->target.atom < 0) return of_->atoms.dot(ids, of_->target.vector.data(), products_.row(count));
  for (Index j = 0; j < count; ++j) products_(count, j) = of_->table.row(of_->target.atom)[ids[j]];
}

void GramMatrix::multiply(std::span<const Id> ids, Index known) {
  const Index count = std::ssize(ids);
  const auto rows = rows_.block(count + 1, of_->atoms.dimension);
  of_->atoms.load(ids.subspan(known), rows.part(known, 0, count - known, rows.columns));
  std::ranges::copy(of_->target.vector, rows.row(count));
  kernels::gram(rows, products_.part(0, 0, count + 1, count + 1), known / 4 * 4);
}

void GramMatrix::multiply_coarsely(std::span<const Id> ids, Index known) {
  constexpr Index padding = 32;
  const Index count = std::ssize(ids);
  const Index dimension = of_->atoms.dimension;
  const auto rows = coarse_rows_.block(count + 1, round_up(dimension, padding));
  const double step = std::max(of_->atoms.longest, of_->target.length) / kCoarseSteps;
  for (Index i = known; i <= count; ++i) std::fill_n(rows.row(i) + rows.columns - padding, padding, 0);
  of_->atoms.load(ids.subspan(known), step, rows.part(known, 0, count - known, dimension));
  const double one = 1;
  const Atoms target{of_->target.vector.data(), Stored::float64, 1, dimension, &one};
  target.load(std::array{0}, step, rows.part(count, 0, 1, dimension));
  kernels::gram(rows, step, products_, known / 4 * 4);
}

void GramMatrix::compute(std::span<const Id> ids, Precision precision) {
  const Index count = std::ssize(ids);
  const bool grows = precision == precision_ && size() <= count && count + 4 <= products_.rows &&
                     std::equal(ids_.begin(), ids_.end(), ids.begin());
  const Index known = grows ? size() : 0;
  if (known == 0) products_ = product_memory_.block(count + kSpareRows, count + kSpareRows);
  ids_.assign(ids.begin(), ids.end());
  precision_ = precision;
  if (!of_->table.empty()) {
    look_up(ids, known);
  } else {
    precision == Precision::coarse ? multiply_coarsely(ids, known) : multiply(ids, known);
  }
  diagonal_.resize(count);
  for (Index i = known; i < count; ++i) diagonal_[i] = products_(i, i) + of_->ridge;
  for (Index i = 0; i < count; ++i)
    products_(i, i) = diagonal_[i];  // the kernels may have written a known one again
}

}  // namespace ensc
