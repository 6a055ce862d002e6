#include "points/source/matched_features.hpp"

#include <map>

#include "base/range.hpp"
#include "base/sparse.hpp"

namespace ensc {
namespace {

/// Programs spell the wavelength 400 with or without ".0".
std::string_view plain_name(std::string_view name) {
  const bool is_whole = name.ends_with(".0") && name.find_first_not_of("-0123456789") == name.size() - 2;
  return name.substr(0, name.size() - (is_whole ? 2 : 0));
}

}  // namespace

MatchedFeatures::MatchedFeatures(const PointSource& source, const std::vector<std::string>& wanted)
    : source_(source) {
  require_unchanged = source.require_unchanged;
  feature_names = wanted;
  grid_columns = source.grid_columns;
  for (std::size_t way = 0; way <= source.other_feature_names.size(); ++way) {
    const std::vector<std::string>& names = way == 0 ? source.feature_names : source.other_feature_names[way - 1];
    std::multimap<std::string_view, Id> unmatched;
    for (Id i = 0; i < std::ssize(names); ++i) unmatched.emplace(plain_name(names[i]), i);
    std::vector<Id> place(names.size(), -1);
    std::vector<std::string> absent;
    for (Id i = 0; i < std::ssize(wanted); ++i) {
      if (const auto match = unmatched.lower_bound(plain_name(wanted[i]));
          match != unmatched.end() && match->first == plain_name(wanted[i])) {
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
