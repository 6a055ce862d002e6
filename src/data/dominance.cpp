#include "data/dominance.hpp"

#include "core/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

/// Of the sum of squares.
constexpr double kSwampingShare = 0.99;
constexpr Index kSampledValues = 200'000;

std::optional<Index> swamping_entry(const Vector& squares) {
  Index largest = 0;
  return squares.maxCoeff(&largest) > kSwampingShare * squares.sum() ? std::optional(largest) : std::nullopt;
}

}  // namespace

std::string describe_swamping_feature(const Points& points, const PointSource& source) {
  if (source.features() < 2) return "";
  const Preprocessing& preprocessing = points.preprocessing;
  const Matrix sample =
      rows_of(points.atoms, spread_sample(first_ids(points.atoms.count),
                                          std::clamp<Index>(kSampledValues / points.atoms.dimension, 16, 256)));
  const Index lifted = preprocessing.mean.size() > 0 ? 1 : 0;
  std::optional<Index> feature = swamping_entry(sample.leftCols(sample.cols() - lifted).colwise().squaredNorm());
  if (feature && preprocessing.projection.size() > 0)
    feature = swamping_entry(preprocessing.projection.col(*feature).cwiseAbs2());
  if (!feature) return "";
  return fmt::format("{} of {}, counted from 0, is so large that the others hardly count; remove or rescale it",
                     source.describe_feature(*feature), source.name());
}

}  // namespace ensc
