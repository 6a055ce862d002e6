#include "screen/quantizer.hpp"

#include <cstring>

#include "core/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

using kernels::kTileAtoms;
using kernels::TileShape;
using Coordinates = Eigen::Map<const Eigen::ArrayXd>;

constexpr Index kLead = 8;
/// Bounds the relative error of the float32 steps of a score: at most 24 roundings of 2^-24 each.
constexpr double kFloatError = 2e-6;
/// Keeps a vector's lead, in steps, far from float overflow when the rest of it vanishes.
constexpr double kLeastStep = 1e-9;

struct Rounded {
  double step;
  double error;   // |vector - codes|, in steps like the rest
  double length;  // |codes|
  double tail;    // |codes after the prefix|
};

Rounded round_to_codes(const Coordinates& values, double whole_length, int largest, Index prefix,
                       std::int8_t* codes) {
  if (values.size() == 0) return {1, 0, 0, 0};
  const double step = std::max(values.abs().maxCoeff() / largest, kLeastStep * whole_length);
  constexpr double shifter = 0x1.8p52;  // adding it rounds to a whole number
  thread_local Eigen::ArrayXd rounded;
  rounded = (values * (1 / step) + shifter) - shifter;
  for (Index k = 0; k < values.size(); ++k) codes[k] = static_cast<std::int8_t>(rounded[k]);
  return {step, (values * (1 / step) - rounded).matrix().norm(), rounded.matrix().norm(),
          rounded.tail(values.size() - prefix).matrix().norm()};
}

/// Principal axes worth finding: enough for a cheap first look only where a pass is long.
Index axis_count(Index atoms, Index dimension) {
  if (dimension <= kernels::kMostLead) return 0;
  if (atoms < 8192 || dimension < 96) return kLead;
  return kLead + std::min<Index>(round_up(dimension / 8, 8), 160);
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
    shape_.lead = dimension;
    return;
  }
  team.once([&] {
    Matrix sample = rows_of(atoms, spread_sample(ids, std::max<Index>(256, 16 * axes))) / atoms.longest;
    const Reflections found = reflections_onto(principal_axes(sample, axes, 2).vectors);
    reflect(found, sample);
    left = found.left;
    right = found.right;
    energy = sample.colwise().squaredNorm() / static_cast<double>(sample.rows());
  });
  // With a flat spectrum, neither a lead nor a prefix pays for itself.
  const bool dominant = energy.head(kLead).mean() > 6 * energy.mean();
  const bool concentrated = axes > kLead && energy.tail(dimension - axes).sum() < 0.25 * energy.sum();
  if (dominant || concentrated) reflections_ = {left, right};
  shape_.lead = dominant ? kLead : 0;
  shape_.quads = divide_up(dimension - shape_.lead, 4);
  shape_.prefix_quads = concentrated ? (axes - shape_.lead) / 4 : 0;
  weights_.setOnes(dimension - shape_.lead);
  if (reflections_.left.size() == 0) return;
  const auto coded = energy.tail(weights_.size()).array();
  weights_ = (coded + 0.01 * coded.mean() + 1e-16).sqrt().sqrt();
}

void Quantizer::pack_tile(Matrix rows, float* tile) const {
  if (reflections_.left.size() > 0) reflect(reflections_, rows);
  const kernels::Block<float> cells{tile, shape_.cells() / kTileAtoms, kTileAtoms, kTileAtoms};
  // Atoms missing from the last tile are zero.
  std::fill_n(cells.row(TileShape::per_step), kTileAtoms, 1.0F);
  std::memset(cells.row(TileShape::facts + shape_.lead), 0x80, 4 * shape_.quads * kTileAtoms);

  std::vector<std::int8_t> codes(4 * shape_.quads);
  for (Index i = 0; i < rows.rows(); ++i) {
    auto coded = rows.row(i).tail(weights_.size());
    coded.array() /= weights_.array();
    const double whole = std::max(rows.row(i).norm(), 1e-12);
    const Rounded atom =
        round_to_codes({coded.data(), coded.size()}, whole, 127, 4 * shape_.prefix_quads, codes.data());
    cells(TileShape::per_step, i) = static_cast<float>(1 / atom.step);
    cells(TileShape::error, i) = static_cast<float>(atom.error + kFloatError * (atom.length + atom.error));
    cells(TileShape::length, i) = static_cast<float>(atom.length);
    cells(TileShape::tail, i) = static_cast<float>(atom.tail);
    for (Index k = 0; k < shape_.lead; ++k)
      cells(TileShape::facts + k, i) = static_cast<float>(rows(i, k) / atom.step);
    for (Index quad = 0; quad < shape_.quads; ++quad) {
      std::uint32_t four = 0;
      std::memcpy(&four, &codes[4 * quad], 4);
      four ^= 0x80808080U;
      std::memcpy(&cells(TileShape::facts + shape_.lead + quad, i), &four, 4);
    }
  }
}

void Quantizer::transform_queries(Matrix& rows) const {
  if (reflections_.left.size() == 0) return;
  reflect(reflections_, rows);
  rows.rightCols(weights_.size()).array().rowwise() *= weights_.array();
}

Quantizer::Encoded Quantizer::make_probe(const double* query, std::int8_t* codes, kernels::Probe& probe) const {
  const Coordinates coded(query + shape_.lead, weights_.size());
  const double lead = Coordinates(query, shape_.lead).matrix().norm();
  const double whole = std::hypot(lead, coded.matrix().norm());
  // Long vectors take smaller codes, so that no sum of products passes 2^31.
  const auto largest = std::min<Index>(kernels::largest_query_code(), (1LL << 31) / (256 * (coded.size() + 1)));
  const Rounded rounded = round_to_codes(coded, whole, static_cast<int>(largest), 4 * shape_.prefix_quads, codes);
  std::fill(codes + coded.size(), codes + 4 * shape_.quads, 0);
  probe.codes = codes;
  probe.prefix_offset = -128 * std::accumulate(codes, codes + 4 * shape_.prefix_quads, 0);
  probe.code_offset = -128 * std::accumulate(codes, codes + coded.size(), 0);
  for (Index k = 0; k < shape_.lead; ++k) probe.lead[k] = static_cast<float>(query[k] / rounded.step);
  probe.error_weight = static_cast<float>((rounded.length + rounded.error) * (1 + kFloatError));
  probe.length_weight = static_cast<float>(rounded.error * (1 + kFloatError));
  probe.tail_weight = static_cast<float>(rounded.tail * (1 + kFloatError));
  return {rounded.step, kFloatError * (lead + 0.01)};
}

}  // namespace ensc
