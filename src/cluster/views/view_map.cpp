#include "cluster/views/view_map.hpp"

#include "base/sparse.hpp"
#include "kernels/atom_products.hpp"

namespace ensc {
namespace {

using Values = Eigen::Map<Eigen::ArrayXd>;

/// Among so many features, none counts as spreading less than this share of the median. Rare ones would swamp the
/// rest.
constexpr Index kManyFeatures = 200;
constexpr double kLeastSpread = 0.1;

/// From a unit-length point, whose length was `length`. `weights` are those of its values.
void weigh(const ViewMap& map, double length, const Eigen::ArrayXd& weights, Values values) {
  if (map.count_total > 0)
    values = (values.max(0) * (map.count_total / std::max(values.max(0).sum(), 1e-300))).log1p();
  if (!map.by_direction) values *= length;
  values *= weights;
  if (map.by_direction) values.matrix().normalize();
}

/// Calls visit(feature, value) for the nonzero values of a point, as they were before it was scaled.
void for_each_value(const Points& points, Id id, auto visit) {
  points.atoms.for_each_stored(
      id, [&, scale = points.atoms.scales[id], length = points.lengths[id]](Id feature, double value) {
        if (value != 0) visit(feature, value * scale * length);
      });
}

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// The logarithm of counts at the median total, weighted by inverse document frequency. Nothing for other values.
std::optional<ViewMap> fit_counts(const Points& points, std::span<const Id> sample, double least_ones) {
  Eigen::ArrayXd users = Eigen::ArrayXd::Zero(points.atoms.dimension);
  std::vector<double> totals;
  double ones = 0;
  for (const Id id : sample) {
    bool are_whole = true;
    for_each_value(points, id, [&, &total = totals.emplace_back()](Id feature, double value) {
      are_whole = are_whole && value > 0 && std::abs(value - std::round(value)) < 1e-9 * value;
      ones += value < 1.5 ? 1 : 0;
      total += value;
      ++users[feature];
    });
    if (!are_whole) return std::nullopt;
  }
  const double count = real(std::ssize(sample));
  if (2 * users.sum() >= count * real((users > 0).count()) || ones <= least_ones * users.sum()) return std::nullopt;
  return ViewMap{median_of(totals), true, 1 + ((1 + count) / (1 + users)).log(), {}, {}};
}

ViewMap fit_spreads(const Points& points, std::span<const Id> sample) {
  double longest = 0;  // values are taken relative to it, so that no square overflows
  for (const Id id : sample) longest = std::max(longest, points.lengths[id]);
  const double count = real(std::ssize(sample));
  Eigen::ArrayXd means = Eigen::ArrayXd::Zero(points.atoms.dimension);
  Eigen::ArrayXd squares = means;
  Eigen::ArrayXd zeros = means + count;
  for (const Id id : sample)
    for_each_value(points, id, [&](Id feature, double value) { means[feature] += value / longest / count; });
  for (const Id id : sample) {
    for_each_value(points, id, [&](Id feature, double value) {
      squares[feature] += (value / longest - means[feature]) * (value / longest - means[feature]);
      --zeros[feature];
    });
  }
  Eigen::ArrayXd spreads = ((squares + zeros * means.square()) / count).sqrt();
  spreads = (spreads > 1e-10 * means.abs()).select(spreads, 0);  // the rest is rounding
  std::vector<double> varying;
  std::ranges::copy_if(spreads, std::back_inserter(varying), [](double spread) { return spread > 0; });
  const double least = std::ssize(varying) > kManyFeatures ? kLeastSpread * median_of(varying) : 0;
  return {0, false, (spreads > 0).select((spreads.max(least) * longest).max(1e-300).inverse(), 0), {}, {}};
}

}  // namespace

WeightedRows::WeightedRows(const ViewMap& map, const Points& points, std::span<const Id> ids)
    : columns_(mapped_features(points.atoms.dimension)) {
  if (!points.atoms.is_sparse() && columns_ == points.atoms.dimension) {
    dense_ = rows_of(points.atoms, ids);
    const Eigen::ArrayXd weights = map.weights;
    for (Index i = 0; i < rows(); ++i)
      weigh(map, points.lengths[ids[i]], weights, {dense_.row(i).data(), columns_});
    return;
  }
  sparse_ = sparse_rows_of(points.atoms, ids);
  for (Index i = 0; i < rows(); ++i) {
    const auto features = sparse_.indices_of(i);
    weigh(map, points.lengths[ids[i]],
          map.weights(Eigen::Map<const Eigen::ArrayXi>(features.data(), std::ssize(features))),
          {sparse_.values.data() + sparse_.offsets[i], std::ssize(features)});
  }
  for (Id& feature : sparse_.indices) feature %= static_cast<Id>(columns_);
}

Matrix WeightedRows::times(const Matrix& right) const {
  return dense_.size() > 0 ? product(dense_, right) : product(sparse_, right);
}

Matrix WeightedRows::transposed_times(const Matrix& right) const {
  return dense_.size() > 0 ? column_products(dense_, right) : product(transposed(sparse_, columns_), right);
}

Matrix coordinates_of(const ViewMap& map, const Points& points, std::span<const Id> ids) {
  return WeightedRows(map, points, ids).times(map.axes).rowwise() - map.centre.transpose();
}

Weightings fit_weightings(const Points& points, std::span<const Id> sample, double least_ones) {
  const ViewMap unit{0, true, Vector::Ones(points.atoms.dimension), {}, {}};
  const Transform given = points.preprocessing.prepared.options.transform;
  if (points.preprocessing.projection.size() > 0 || given == Transform::log_counts || given == Transform::tfidf)
    return {unit, unit};
  const std::optional<ViewMap> counts = fit_counts(points, sample, least_ones);
  return counts ? Weightings{*counts, *counts} : Weightings{unit, fit_spreads(points, sample)};
}

}  // namespace ensc
