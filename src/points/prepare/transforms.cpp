#include "points/prepare/transforms.hpp"

#include <fmt/ranges.h>

#include "points/prepare/smoothed_source.hpp"
#include "points/prepare/variable_features.hpp"
#include "points/source/missing.hpp"

namespace ensc {
namespace {

void require_counts(const Moments& moments, const PointSource& source, Transform transform) {
  if (moments.least.minCoeff() >= 0) return;
  refuse(
      "`transform` {} needs counts, but {} holds negative values, such as {}; give the raw counts, or leave it out",
      transform == Transform::tfidf ? "tfidf" : "log-counts", source.name(), moments.least.minCoeff());
}

}  // namespace

Transforms::Transforms(const Communicator& comm, const PointSource& source, FeaturePreparation& preparation,
                       bool fits)
    : comm_(comm), preparation_(preparation), fits_(fits), is_valid_(source.points(), true) {
  const PrepareOptions& options = preparation.options;
  if (options.smooth > 0 && source.grid_columns == 0)
    refuse("`smooth` averages the pixels of a cube, which {} is not; give a 3-D array and `cube`", source.name());
  clear_gaps(source);
  if (options.smooth > 0)
    steps_.push_back(std::make_unique<SmoothedSource>(comm, this->source(), is_valid_, options.smooth));
  const bool is_logged = options.transform == Transform::log_counts;
  Vector scores = is_logged ? equalise_totals() : fit_factors();
  if (preparation.unit_rows) scores = equalise_lengths();
  if (fits) keep_features(std::move(scores));
  add({[this, is_logged](Index point, Index feature, double value) {
         if (is_logged) return std::log1p(value);
         if (preparation_.factors.size() == 0 || preparation_.unit_rows) return value;
         const double offset =
             preparation_.offsets.size() > 0 && is_valid_[point] ? preparation_.offsets[feature] : 0;
         return (value - offset) * preparation_.factors[feature];
       },
       options.transform != Transform::standardize, preparation.kept});
}

/// Applies the factors first. Returns how variable each feature is, if that is needed.
Vector Transforms::equalise_lengths() {
  add({[this](Index, Index feature, double value) { return value * preparation_.factors[feature]; }, true, {}});
  const Moments points = point_moments(comm_, source());
  Vector lengths = points.means.binaryExpr(points.deviations, [](double mean, double deviation) {
    return std::hypot(mean, deviation);
  }) * std::sqrt(source().features());
  add({[lengths = std::move(lengths)](Index point, Index, double value) {
         return value == 0 ? 0 : value / lengths[point];
       },
       true,
       {}});
  if (!fits_ || preparation_.options.top_features == 0) return {};
  return feature_moments(comm_, source(), valid_).deviations;
}

void Transforms::clear_gaps(const PointSource& raw) {
  std::vector<bool> needed(raw.features(), preparation_.kept.empty());
  for (const Id feature : preparation_.kept) needed[feature] = true;
  gaps_ = find_gaps(comm_, raw, preparation_.options.missing, fits_ ? nullptr : &needed);
  for (const Id point : gaps_.missing_points) is_valid_[point] = false;
  valid_ = raw.points() - std::ssize(gaps_.missing_points);
  if (valid_ == 0 && fits_) refuse_all_missing(raw);
  valid_ = std::max<Index>(valid_, 1);
  if (gaps_.flat_pixels > 0)
    comm_.note(fmt::format("{} pixels have one and the same value in all bands, so they count as no data",
                           gaps_.flat_pixels));
  if (!gaps_.empty_features.empty()) {
    constexpr std::size_t most_named = 30;
    std::vector<std::string> names;
    for (const Id feature :
         std::span(gaps_.empty_features).first(std::min(gaps_.empty_features.size(), most_named)))
      names.push_back(raw.describe_feature(feature));
    comm_.warn(Note::Topic::absent_features,
               fmt::format("dropped {} feature(s) that are missing in all points, counted from 0: {}",
                           gaps_.empty_features.size(), fmt::join(names, ", ")));
  }
  steps_.push_back(std::make_unique<MappedSource>(
      raw, MappedSource::Map{[this](Index point, Index, double value) {
                               return is_valid_[point] && !std::isnan(value) ? value : 0;
                             },
                             true,
                             {}}));
}

/// Returns how variable each feature is, if that is needed.
Vector Transforms::equalise_totals() {
  const Moments points = point_moments(comm_, source());
  require_counts(points, source(), Transform::log_counts);
  Vector totals = points.means * static_cast<double>(source().features());
  if (fits_) {
    std::vector<double> sorted;
    std::ranges::copy_if(totals, std::back_inserter(sorted), [](double total) { return total > 0; });
    std::ranges::sort(sorted);
    preparation_.total = sorted.empty() ? 1 : (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
  }
  add({[this, totals = std::move(totals)](Index point, Index, double value) {
         return value == 0 ? 0 : value / totals[point] * preparation_.total;
       },
       true,
       {}});
  if (!fits_ || preparation_.options.top_features == 0) return {};
  return normalised_dispersions(feature_moments(comm_, source(), valid_), valid_);
}

/// Returns how variable each feature is, if that is needed.
Vector Transforms::fit_factors() {
  const Transform transform = preparation_.options.transform;
  if (transform != Transform::tfidf &&
      (!fits_ || (transform == Transform::none && preparation_.options.top_features == 0)))
    return {};
  const Moments features = feature_moments(comm_, source(), valid_);
  if (transform == Transform::standardize) {
    preparation_.offsets = features.means;
    preparation_.factors = (features.deviations.array() > 0).select(features.deviations.cwiseInverse(), 1);
  }
  if (transform != Transform::tfidf) return features.deviations;
  require_counts(features, source(), transform);
  if (!fits_) return {};
  preparation_.factors = 1 + (static_cast<double>(1 + valid_) / (1 + features.nonzeros.array())).log();
  comm_.adopt_root(preparation_.factors);
  return {};
}

void Transforms::keep_features(Vector scores) {
  const Index features = source().features();
  const Index wanted = preparation_.options.top_features;
  if (wanted == 0 || wanted >= features) scores.setZero(features);
  comm_.adopt_root(scores);
  scores(gaps_.empty_features).setConstant(-HUGE_VAL);
  preparation_.kept = top_features(scores, wanted > 0 ? wanted : features);
  if (preparation_.kept.empty()) refuse("no feature of {} varies, so `top_features` keeps none", source().name());
  if (std::ssize(preparation_.kept) == features) preparation_.kept.clear();
}

}  // namespace ensc
