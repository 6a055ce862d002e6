#include "solve/screen/quantizer.hpp"

#include <cstring>

#include "base/sampling.hpp"
#include "kernels/codes.hpp"
#include "kernels/products.hpp"
#include "solve/screen/tuning.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {
namespace {

using kernels::kDepths;
using kernels::kTileAtoms;
using kernels::TileShape;

/// Keeps a vector's floats, in steps, far from overflow when the rest of it vanishes.
constexpr double kLeastStep = 1e-9;

Index share_of(Index count, double share) { return static_cast<Index>(share * static_cast<double>(count) + 1e-9); }

/// Principal axes worth finding: enough for estimates only where a pass is long.
Index axis_count(Index atoms, Index dimension) {
  if (dimension <= kernels::kMostFloats) return 0;
  if (atoms < tuning::kSmallDictionary || dimension < tuning::kLeastEstimatedDimension) return tuning::kFloatAxes;
  return round_up(std::min<Index>({share_of(dimension, tuning::kEstimatedShare), atoms / tuning::kAtomsPerAxis,
                                   tuning::kMostEstimatedAxes}),
                  8);
}

}  // namespace

Quantizer::Quantizer(const Atoms& atoms, std::span<const Id> ids, Team& team) {
  const Index dimension = atoms.dimension;
  const Index axes = axis_count(std::ssize(ids), dimension);
  const auto memory = team.allocate<double>((2 * axes + 1) * dimension);
  Eigen::Map<Matrix> left(memory.get(), dimension, axes);
  Eigen::Map<Matrix> right(memory.get() + axes * dimension, axes, dimension);
  Eigen::Map<Eigen::RowVectorXd> energy(memory.get() + 2 * axes * dimension, dimension);
  if (axes == 0) {
    shape_.floats = dimension;
    return;
  }
  team.once([&] {
    const Index least = std::clamp<Index>(std::ssize(ids) / 8, tuning::kLeastAxisSample, tuning::kMostAxisSample);
    Matrix sample =
        rows_of(atoms, spread_sample(ids, std::max(least, tuning::kSamplePerAxis * axes))) / atoms.longest;
    const Reflections found = reflections_onto(principal_axes(sample, axes, 2).vectors);
    reflect(found, sample);
    left = found.left;
    right = found.right;
    energy = sample.colwise().squaredNorm() / static_cast<double>(sample.rows());
  });

  // With a flat spectrum, neither float coordinates nor estimates pay.
  const bool dominant = energy.head(tuning::kFloatAxes).mean() > tuning::kDominance * energy.mean();
  has_estimates_ =
      axes > tuning::kFloatAxes && energy.tail(dimension - axes / 3).sum() < tuning::kMostUnread * energy.sum();
  if (dominant || has_estimates_) reflections_ = {left, right};
  shape_.floats = dominant ? tuning::kFloatAxes : 0;
  shape_.quads[kDepths] = divide_up(dimension - shape_.floats, 4);
  const Index deepest = (has_estimates_ ? axes - shape_.floats : (dimension - shape_.floats) / 2) / 4;
  for (int depth = 0; depth < kDepths - 1; ++depth) {
    const double share = (has_estimates_ ? tuning::kEstimateDepths : tuning::kPlainDepths)[depth];
    shape_.quads[depth] = std::max<Index>(share_of(deepest, share), 1);
  }
  shape_.quads[kDepths - 1] = deepest;
  weights_.setOnes(dimension - shape_.floats);
  if (reflections_.left.size() == 0) return;
  const auto coded = energy.tail(weights_.size()).array();
  weights_ = (coded + tuning::kLeastEnergyShare * coded.mean() + 1e-16).sqrt().sqrt();
  if (!has_estimates_) return;
  axes_ = Matrix::Identity(dimension, axes) - product(left, right.leftCols(axes));
  damping_ = 1 / (1 + energy.head(axes).array() / (energy[tuning::kHalvedAxis] + 1e-6));
}

Eigen::RowVectorXd Quantizer::pack_tile(Matrix rows, float* tile) const {
  Eigen::RowVectorXd reach = Eigen::RowVectorXd::Zero(shape_.floats + 1);
  if (reflections_.left.size() > 0) reflect(reflections_, rows);
  const kernels::Block<float> cells{tile, shape_.cells() / kTileAtoms, kTileAtoms, kTileAtoms};
  if (!shape_.has_codes()) {
    Eigen::Map<MatrixOf<float>>(tile, shape_.floats, kTileAtoms).leftCols(rows.rows()) =
        rows.transpose().cast<float>();
    return reach;
  }
  const Index quads = shape_.quads[kDepths];
  // Atoms missing from the last tile are zero.
  std::memset(cells.row(shape_.first_quad()), 0x80, 4 * quads * kTileAtoms);
  const Eigen::RowVectorXd inverse_weights = weights_.cwiseInverse();
  std::vector<std::int8_t> codes(4 * quads);
  for (Index i = 0; i < rows.rows(); ++i) {
    auto coded = rows.row(i).tail(weights_.size());
    coded.array() *= inverse_weights.array();
    const kernels::Rounded atom = kernels::round_to_codes({coded.data(), static_cast<std::size_t>(coded.size())},
                                                          kLeastStep * std::max(rows.row(i).norm(), 1e-12), shape_,
                                                          kernels::Side::atom, codes.data());
    cells(TileShape::step, i) = static_cast<float>(atom.step);
    reach.head(shape_.floats) = reach.head(shape_.floats).cwiseMax(rows.row(i).head(shape_.floats).cwiseAbs());
    reach[shape_.floats] = std::max(reach[shape_.floats], coded.norm());
    cells(TileShape::error, i) = static_cast<float>(atom.error + slack::kTileScore * (atom.length + atom.error));
    cells(TileShape::length, i) = static_cast<float>(atom.length);
    for (int depth = 0; depth < kDepths; ++depth)
      cells(TileShape::tails + depth, i) = static_cast<float>(atom.tails[depth]);
    for (Index k = 0; k < shape_.floats; ++k)
      cells(shape_.first_float() + k, i) = static_cast<float>(rows(i, k) / atom.step);
    for (Index quad = 0; quad < quads; ++quad) {
      std::uint32_t four = 0;
      std::memcpy(&four, &codes[4 * quad], 4);
      four ^= 0x80808080U;
      std::memcpy(&cells(shape_.first_quad() + quad, i), &four, 4);
    }
  }
  return reach;
}

void Quantizer::transform_queries(Matrix& rows, int depth) const {
  if (reflections_.left.size() == 0) return;
  const Index read = depth == kDepths ? rows.cols() : shape_.floats + 4 * shape_.quads[depth];
  if (depth == kDepths) {
    reflect(reflections_, rows);
  } else {
    // One more column takes the deviation of an unread coordinate, as if all were alike.
    Matrix parts = Matrix::Zero(rows.rows(), read + 1);
    auto along = parts.leftCols(read);
    kernels::multiply_add(1, {rows.data(), rows.cols(), 1}, block_of(axes_.leftCols(read)), block_of(along));
    const auto unread = weights_.tail(rows.cols() - read);
    parts.col(read) = (1 - along.rowwise().squaredNorm().array()).max(0).sqrt() *
                      (unread.norm() / static_cast<double>(unread.size()));
    if (depth < kDepths - 1) along.array().rowwise() *= damping_.head(read).array();
    rows = std::move(parts);
  }
  rows.middleCols(shape_.floats, read - shape_.floats).array().rowwise() *=
      weights_.head(read - shape_.floats).array();
}

Quantizer::Encoded Quantizer::make_probe(std::span<const double> query, int depth, ProbeCodes& memory,
                                         kernels::Probe& probe) const {
  auto& [codes, offsets] = memory;
  const double float_length =
      slack::kLeastFloatLength + Eigen::Map<const Vector>(query.data(), shape_.floats).norm();
  kernels::Rounded rounded;
  if (shape_.has_codes()) {
    offsets.resize(shape_.quads[kDepths]);
    codes.resize(4 * offsets.size());
    const auto coded = query.first(query.size() - (depth < kDepths ? 1 : 0)).subspan(shape_.floats);
    rounded = kernels::round_to_codes(coded, kLeastStep * float_length, shape_, kernels::Side::query, codes.data());
    kernels::cancel_offsets(codes, offsets.data());
    if (depth < kDepths) rounded.tails[depth] = tuning::kTailDeviations * query.back() / rounded.step;
  }
  probe.codes = codes.data();
  probe.offsets = offsets.data();
  const double per_step = 1 / rounded.step;
  for (Index k = 0; k < shape_.floats; ++k) probe.floats[k] = static_cast<float>(query[k] * per_step);
  probe.error_weight = static_cast<float>((rounded.length + rounded.error) * (1 + slack::kTileScore));
  probe.length_weight = static_cast<float>(rounded.error * (1 + slack::kTileScore));
  for (int i = 0; i < kDepths; ++i)
    probe.tail_weights[i] = static_cast<float>(rounded.tails[i] * (1 + slack::kTileScore));
  return {rounded.step, slack::kTileScore * float_length};
}

}  // namespace ensc
