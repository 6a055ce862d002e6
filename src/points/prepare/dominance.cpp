#include "points/prepare/dominance.hpp"

#include "base/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

/// These are shares of the sum of squares.
constexpr double kSwampingShare = 0.99;
constexpr double kDominantShare = 0.9;
constexpr Index kSampledValues = 200'000;

std::optional<Index> swamping_entry(const Vector& squares) {
  Index largest = 0;
  return squares.maxCoeff(&largest) > kSwampingShare * squares.sum() ? std::optional(largest) : std::nullopt;
}

/// The sum of squares of each feature, less the one that `affine` adds.
Vector sample_squares(const Points& points) {
  const Matrix sample =
      rows_of(points.atoms, spread_sample(first_ids(points.atoms.count),
                                          std::clamp<Index>(kSampledValues / points.atoms.dimension, 16, 256)));
  return sample.leftCols(sample.cols() - (points.preprocessing.mean.size() > 0 ? 1 : 0)).colwise().squaredNorm();
}

/// Whole, not negative, mostly zero, and often one but not always.
bool looks_like_counts(const Piece& piece) {
  Index nonzeros = 0;
  Index ones = 0;
  bool whole = true;
  piece.for_each_entry([&](Index, Index, double value) {
    whole = whole && value >= 0 && value == std::floor(value);
    nonzeros += value != 0 ? 1 : 0;
    ones += value == 1 ? 1 : 0;
  });
  return whole && 4 * nonzeros < 3 * piece.points.size() * piece.features.size() && 10 * ones > nonzeros &&
         ones < nonzeros;
}

}  // namespace

std::string describe_swamping_feature(const Points& points, const PointSource& source) {
  if (source.features() < 2) return "";
  const Preprocessing& preprocessing = points.preprocessing;
  std::optional<Index> feature = swamping_entry(sample_squares(points));
  if (feature && preprocessing.projection.size() > 0)
    feature = swamping_entry(preprocessing.projection.col(*feature).cwiseAbs2());
  if (!feature) return "";
  if (!preprocessing.prepared.kept.empty()) feature = preprocessing.prepared.kept[*feature];
  return fmt::format(
      "{} of {}, counted from 0, is so large that the others hardly count; remove or rescale it, as `transform` "
      "standardize does",
      source.describe_feature(*feature), source.name());
}

std::string suggest_transform(const Points& points, const PointSource& source) {
  constexpr Index least_counted = 200;  // features
  constexpr Index least_features = 10;
  const Preprocessing& preprocessing = points.preprocessing;
  if (preprocessing.prepared.options.transform != Transform::none || source.features() < least_features ||
      source.grid_columns > 0)
    return "";
  if (source.features() >= least_counted && looks_like_counts(source.read(0)))
    return "the values look like raw counts; try `transform` log-counts for cells, or tfidf for text";
  if (preprocessing.projection.size() > 0 || points.atoms.is_sparse()) return "";
  Vector squares = sample_squares(points);
  const Index few = std::min<Index>(divide_up(squares.size(), 10), 5);
  std::partial_sort(squares.data(), squares.data() + few, squares.data() + squares.size(), std::greater());
  if (squares.head(few).sum() < kDominantShare * squares.sum()) return "";
  return fmt::format(
      "{} of the {} features make up most of each point; if they differ only in units, try `transform` standardize",
      few, squares.size());
}

}  // namespace ensc
