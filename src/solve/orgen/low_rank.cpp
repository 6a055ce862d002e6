#include "solve/orgen/low_rank.hpp"

#include "base/sampling.hpp"

namespace ensc {

constexpr Index kAxes = tuning::kLowRankAxes;

LowRankPart::LowRankPart(const Atoms& atoms, Team& team) : dimension_(atoms.dimension) {
  if (atoms.is_sparse() || dimension_ < 3 * kAxes || atoms.count < tuning::kLeastLowRankAtoms) return;
  const std::vector<Id> ids = first_ids(atoms.count);
  axes_ = team.allocate<double>(dimension_ * kAxes + 1);
  Eigen::Map<Matrix> axes(axes_.get(), dimension_, kAxes);
  double& next_energy = axes_[axes.size()];
  team.once([&] {
    next_energy = HUGE_VAL;
    const Matrix few = rows_of(atoms, spread_sample(ids, tuning::kLowRankTrialSample));
    if (principal_axes(few, kAxes / 2, 1).values.sum() < tuning::kLowRankShare * few.rowwise().squaredNorm().mean())
      return;
    const Eigenpairs found = principal_axes(
        rows_of(atoms, spread_sample(ids, std::clamp<Index>(tuning::kLowRankSampleValues / dimension_,
                                                            tuning::kLeastLowRankAtoms, tuning::kLowRankSample))),
        kAxes + 1, 2);
    axes = found.vectors.leftCols(kAxes);
    next_energy = found.values[kAxes];
  });
  next_energy_ = next_energy;
  if (next_energy_ == HUGE_VAL) return;
  coordinates_ = team.allocate<double>(atoms.count * kAxes);
  team.for_blocks(atoms.count, 64, [&](Range block) {
    Eigen::Map<Matrix>(&coordinates_[block.begin * kAxes], block.size(), kAxes) =
        product(rows_of(atoms, std::span(ids).subspan(block.begin, block.size())), axes);
  });
}

Matrix LowRankPart::of(std::span<const Id> ids) const {
  Matrix rows(std::ssize(ids), kAxes);
  for (Index i = 0; i < rows.rows(); ++i) std::copy_n(&coordinates_[ids[i] * kAxes], kAxes, rows.row(i).data());
  return rows;
}

Vector LowRankPart::of(const Vector& vector) const {
  return product(vector.transpose(), Eigen::Map<const Matrix>(axes_.get(), dimension_, kAxes)).transpose();
}

}  // namespace ensc
