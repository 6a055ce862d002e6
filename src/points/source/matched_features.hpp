#pragma once

#include "ensc/source.hpp"

namespace ensc {

/// A source with its features in the order of another list of names. Features that are not on that list are
/// dropped, and those that the source lacks are zero. A repeated name is matched in order of appearance.
class MatchedFeatures final : public PointSource {
 public:
  /// Of the ways in which the source names its features, the one that matches most is used.
  MatchedFeatures(const PointSource& source, const std::vector<std::string>& wanted);

  /// Whether both have names, and those differ.
  static bool is_needed(const PointSource& source, const std::vector<std::string>& wanted) {
    return !wanted.empty() && !source.feature_names.empty() && source.feature_names != wanted;
  }

  /// The wanted names that the source lacks.
  [[nodiscard]] const std::vector<std::string>& absent() const { return absent_; }
  /// How many of the source's features are dropped.
  [[nodiscard]] Index extra() const { return std::ranges::count(place_, -1); }

  [[nodiscard]] std::string name() const override { return source_.name(); }
  [[nodiscard]] Index points() const override { return source_.points(); }
  [[nodiscard]] Index features() const override { return std::ssize(feature_names); }
  [[nodiscard]] Index pieces() const override { return source_.pieces(); }
  [[nodiscard]] Index stored_features() const override { return features() - std::ssize(absent_); }
  [[nodiscard]] Piece read(Index number) const override;
  [[nodiscard]] std::optional<Index> stored_values() const override { return source_.stored_values(); }

 private:
  const PointSource& source_;
  std::vector<Id> place_;  // where each of the source's features goes, or -1
  std::vector<std::string> absent_;
};

}  // namespace ensc
