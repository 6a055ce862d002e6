#include "solve/orgen/indexes.hpp"

#include "base/sampling.hpp"
#include "solve/screen/screen.hpp"
#include "solve/search/product_index.hpp"

namespace ensc {

Indexes::Indexes(const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets, Index target_count,
                 const Model& model, Team& team)
    : targets_(targets) {
  // A few targets would not repay a table, or a copy.
  const bool has_many_targets = 4 * target_count >= atoms.count;
  if (has_many_targets || atoms.count <= tuning::kMostTabulatedAtoms) table_ = GramTable(atoms, team);
  if (atoms.is_sparse() || (!table_.empty() && !targets && model.method != Method::omp)) {
    index_ = std::make_unique<ProductIndex>(atoms, slots, table_);
  } else {
    index_ = std::make_unique<Screen>(atoms, slots, team);
  }
  if (model.method != Method::elastic_net) return;
  if (model.l1_ratio() < 1) low_rank_ = LowRankPart(atoms, team);
  if (has_many_targets && GramMatrix::has_coarse(atoms, table_) &&
      tuning::keeps_rounded_copy(atoms.stored_values(), bytes_of(atoms.type)))
    round_atoms(atoms, team);
}

MemoryNeed Indexes::need(Index atoms, Index dimension, bool sparse) {
  const MemoryNeed table{kDoubleBytes * real(atoms) *
                             real(tuning::kLowRankAxes + (tuning::tabulates(atoms, dimension, sparse) ? atoms : 0)),
                         0};
  const MemoryNeed rounded{2 * real(std::min(atoms * dimension, tuning::kMostRoundedValues)), 0};
  return sparse ? table : table + rounded + Screen::need(atoms, dimension);
}

void Indexes::round_atoms(const Atoms& atoms, Team& team) {
  const double step = atoms.longest / GramMatrix::kCoarseSteps;
  rounded_values_ = team.allocate<std::int16_t>(atoms.stored_values());
  rounded_scales_ = team.allocate<double>(atoms.count);
  const std::vector<Id> ids = first_ids(atoms.count);
  team.for_blocks(atoms.count, 1024, [&](Range rows) {
    atoms.load(std::span(ids).subspan(rows.begin, rows.size()), step,
               {&rounded_values_[atoms.start_of(rows.begin)], rows.size(), atoms.dimension, atoms.dimension});
    std::fill_n(&rounded_scales_[rows.begin], rows.size(), step);
  });
  rounded_ = {rounded_values_.get(), Stored::int16, atoms.count, atoms.dimension,
              rounded_scales_.get(), atoms.longest, true};
}

Problem Indexes::problem(const Model& model) const {
  return {*index_, table_, low_rank_, targets_.value_or(index_->atoms()), !targets_, model, rounded_};
}

}  // namespace ensc
