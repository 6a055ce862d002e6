#include "core/matched_features.hpp"

#include <map>

#include "core/sparse.hpp"

namespace ensc {

MatchedFeatures::MatchedFeatures(const PointSource& source, std::span<const std::vector<std::string>> namings,
                                 const std::vector<std::string>& wanted)
    : source_(source) {
  require_unchanged = source.require_unchanged;
  feature_names = wanted;
  grid_columns = source.grid_columns;
  for (const std::vector<std::string>& names : namings) {
    std::multimap<std::string_view, Id> unmatched;
    for (Id i = 0; i < std::ssize(names); ++i) unmatched.emplace(names[i], i);
    std::vector<Id> place(names.size(), -1);
    std::vector<std::string> absent;
    for (Id i = 0; i < std::ssize(wanted); ++i) {
      if (const auto match = unmatched.lower_bound(wanted[i]);
          match != unmatched.end() && match->first == wanted[i]) {
        place[match->second] = i;
        unmatched.erase(match);
      } else {
        absent.push_back(wanted[i]);
      }
    }
    if (!place_.empty() && absent.size() >= absent_.size()) continue;
    place_ = std::move(place);
    absent_ = std::move(absent);
  }
}

Piece MatchedFeatures::read(Index number) const {
  const Piece stored = source_.read(number);
  Piece piece{stored.points, {0, features()}, Piece::Form::dense, {}, {}};
  if (stored.form == Piece::Form::dense && stored.features.size() == source_.features()) {
    piece.dense.setZero(piece.points.size(), features());
    stored.for_each_entry([&](Index point, Index feature, double value) {
      if (place_[feature] >= 0) piece.dense(point - piece.points.begin, place_[feature]) = value;
    });
    return piece;
  }
  std::vector<Entry> entries;
  stored.for_each_entry([&](Index point, Index feature, double value) {
    if (place_[feature] >= 0 && value != 0) entries.push_back({static_cast<Id>(point), place_[feature], value});
  });
  piece.form = Piece::Form::sparse_by_point;
  piece.sparse = assemble(entries, piece.points);
  return piece;
}

}  // namespace ensc
