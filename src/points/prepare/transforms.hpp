#pragma once

#include "ensc/results.hpp"
#include "points/prepare/gaps.hpp"
#include "points/source/mapped_source.hpp"

namespace ensc {

/// The steps that clear a source's gaps, smooth and transform it, and keep some features. Each step is a view of
/// the last.
class Transforms {
 public:
  /// Collective. With `fits`, it fills in `preparation` from its options. Both must outlive it.
  Transforms(const Communicator& comm, const PointSource& source, FeaturePreparation& preparation, bool fits);

  /// Whether a source needs any of this.
  static bool is_needed(const PointSource& source, const FeaturePreparation& preparation) {
    return source.grid_columns > 0 || !preparation.kept.empty() || preparation.options != PrepareOptions();
  }

  [[nodiscard]] const PointSource& source() const { return *steps_.back(); }
  /// Its missing points are zero in source().
  [[nodiscard]] const Gaps& gaps() const { return gaps_; }

 private:
  void add(MappedSource::Map map) { steps_.push_back(std::make_unique<MappedSource>(source(), std::move(map))); }
  void clear_gaps(const PointSource& raw);
  Vector equalise_totals();
  Vector fit_factors();
  Vector equalise_lengths();
  void keep_features(Vector scores);

  const Communicator& comm_;
  FeaturePreparation& preparation_;
  bool fits_;
  Gaps gaps_;
  std::vector<bool> is_valid_;
  Index valid_ = 0;
  std::vector<std::unique_ptr<PointSource>> steps_;
};

}  // namespace ensc
