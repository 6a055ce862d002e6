#pragma once

#include "ensc/results.hpp"
#include "points/held/points.hpp"

// Preparing points for a view. Everything here runs on the calling thread.
namespace ensc {

/// Further features are folded onto these, which bounds the size of a view's axes.
constexpr Index mapped_features(Index features) { return std::min<Index>(features, 1 << 15); }

/// Some points after the steps of a map that come before its axes. They stay sparse if they are.
class WeightedRows {
 public:
  WeightedRows(const ViewMap& map, const Points& points, std::span<const Id> ids);

  [[nodiscard]] Index rows() const { return dense_.rows() + sparse_.rows(); }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Matrix times(const Matrix& right) const;
  [[nodiscard]] Matrix transposed_times(const Matrix& right) const;

 private:
  Index columns_;
  Matrix dense_;
  SparseRows sparse_;
};

/// A row for each point.
Matrix coordinates_of(const ViewMap& map, const Points& points, std::span<const Id> ids);

/// Maps without axes.
struct Weightings {
  ViewMap directions;    ///< unit length, after the usual transform if the values are counts
  ViewMap standardised;  ///< unit variance for each feature, unless the values are counts or were prepared
};

/// `least_ones` is that of the Rules.
Weightings fit_weightings(const Points& points, std::span<const Id> sample, double least_ones);

}  // namespace ensc
