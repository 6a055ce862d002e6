#include "solve/orgen/gram.hpp"

#include "solve/orgen/tuning.hpp"

namespace ensc {
namespace {

/// Room for products to grow in place, and for the kernels' overhang.
constexpr Index kSpareRows = 28;

}  // namespace

bool GramMatrix::has_coarse(const Atoms& atoms, const GramTable& table) {
  return table.empty() && !atoms.is_sparse() && atoms.dimension >= tuning::kLeastCoarseDimension;
}

void GramMatrix::start(const Of& of) {
  of_.emplace(of);
  ids_.clear();
}

void GramMatrix::look_up(std::span<const Id> ids, Index known) {
  const Index count = std::ssize(ids);
  for (Index i = 0; i < count; ++i) {
    const double* row = of_->table.row(ids[i]);
    for (Index j = std::max(i, known); j < count; ++j) products_(j, i) = products_(i, j) = row[ids[j]];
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

/// Meets only the pairs that share a feature. Each product adds its terms by ascending feature.
void GramMatrix::multiply_sparsely(std::span<const Id> ids, Index known) {
  const Atoms& atoms = of_->atoms;
  const Index count = std::ssize(ids);
  cells_of_.resize(atoms.dimension);
  for (const Id id : ids) {
    atoms.for_each_stored(id, [&](Id feature, double) {
      if (cells_of_[feature].end++ == 0) features_in_use_.push_back(feature);
    });
  }
  Index cells = 0;
  for (const Id feature : features_in_use_) cells += std::exchange(cells_of_[feature], {cells, cells}).end;
  cells_.resize(cells);
  for (Id i = 0; i < count; ++i) {
    double* row = products_.row(i);
    if (i >= known) std::fill_n(row, i + 1, 0);
    atoms.for_each_stored(ids[i], [&](Id feature, double stored) {
      const double value = stored * atoms.scales[ids[i]];
      Range& shared = cells_of_[feature];
      cells_[shared.end++] = {i, value};
      for (Index cell = i < known ? shared.end : shared.begin; cell < shared.end; ++cell)
        row[cells_[cell].place] += value * cells_[cell].value;
    });
    for (Index j = 0; i >= known && j < i; ++j) products_(j, i) = row[j];
  }
  for (const Id feature : features_in_use_) cells_of_[feature] = {};
  features_in_use_.clear();
  atoms.dot(ids, of_->target.vector.data(), products_.row(count));
}

void GramMatrix::multiply_coarsely(std::span<const Id> ids, Index known) {
  const Index count = std::ssize(ids);
  const double step = std::max(of_->atoms.longest, of_->target.length) / kCoarseSteps;
  short_rows_.resize(count + 1, of_->atoms.dimension);
  of_->coarse_atoms.is_short ? short_rows_.copy(known, of_->coarse_atoms, ids.subspan(known))
                             : short_rows_.round(known, of_->atoms, ids.subspan(known), step);
  const double one = 1;
  short_rows_.round(count, {of_->target.vector.data(), Stored::float64, 1, of_->atoms.dimension, &one},
                    std::array{0}, step);
  short_rows_.multiply(products_, known);
}

void GramMatrix::multiply_short(std::span<const Id> ids, Index known) {
  const Index count = std::ssize(ids);
  const bool target_is_atom = of_->target.atom >= 0;
  short_rows_.resize(count + (target_is_atom ? 1 : 0), of_->atoms.dimension);
  short_rows_.copy(known, of_->atoms, ids.subspan(known));
  if (target_is_atom) short_rows_.copy(count, of_->atoms, {&of_->target.atom, 1});
  short_rows_.multiply(products_, known);
  if (!target_is_atom) of_->atoms.dot(ids, of_->target.vector.data(), products_.row(count));
}

void GramMatrix::compute(std::span<const Id> ids, Precision precision) {
  const Index count = std::ssize(ids);
  const bool grows = has(precision) && size() <= count && count + 4 <= products_.rows &&
                     std::equal(ids_.begin(), ids_.end(), ids.begin());
  const Index known = grows ? size() : 0;
  if (known == 0) products_ = product_memory_.block(count + kSpareRows, count + kSpareRows);
  ids_.assign(ids.begin(), ids.end());
  precision_ = precision_for(precision);
  if (!of_->table.empty()) {
    look_up(ids, known);
  } else if (of_->atoms.is_sparse()) {
    multiply_sparsely(ids, known);
  } else if (of_->atoms.is_short) {
    multiply_short(ids, known);
  } else {
    precision == Precision::coarse ? multiply_coarsely(ids, known) : multiply(ids, known);
  }
  diagonal_.resize(count);
  for (Index i = known; i < count; ++i) diagonal_[i] = products_(i, i) + of_->ridge;
  for (Index i = 0; i < count; ++i)
    products_(i, i) = diagonal_[i];  // the kernels may have written a known one again
}

}  // namespace ensc
