#include "points/source/mapped_source.hpp"

#include <numeric>

#include "base/range.hpp"
#include "base/sampling.hpp"

namespace ensc {

MappedSource::MappedSource(const PointSource& source, Map map)
    : source_(source), map_(std::move(map)), places_(source.features() + 1) {
  if (map_.kept.empty()) map_.kept = first_ids(source.features());
  if (!map_.value) map_.value = [](Index, Index, double value) { return value; };
  for (const Id feature : map_.kept) {
    places_[feature + 1] = 1;
    if (!source.feature_names.empty()) feature_names.push_back(source.feature_names[feature]);
  }
  std::partial_sum(places_.begin(), places_.end(), places_.begin());
  require_unchanged = source.require_unchanged;
  grid_columns = source.grid_columns;
  constexpr Index most_expanded = 32 * kPieceEntries;
  if (!map_.keeps_zeros && source.stored_values())
    parts_ = divide_up(points() * features() / source.pieces() + 1, most_expanded);
}

Piece MappedSource::read(Index number) const {
  const Piece old = source_.read(number / parts_);
  const Index part = number % parts_;
  const Range points{old.points.begin + part * old.points.size() / parts_,
                     old.points.begin + (part + 1) * old.points.size() / parts_};
  const Range kept{places_[old.features.begin], places_[old.features.end]};
  const auto is_kept = [&](Index feature) { return places_[feature + 1] > places_[feature]; };
  Piece piece{points, kept, map_.keeps_zeros ? old.form : Piece::Form::dense, {}, {}};
  if (piece.form == Piece::Form::dense) {
    piece.dense.setZero(points.size(), kept.size());
    old.for_each_entry([&](Index point, Index feature, double value) {
      if (is_kept(feature) && points.contains(point))
        piece.dense(point - points.begin, places_[feature] - kept.begin) = value;
    });
    double* next = piece.dense.data();
    piece.for_each_entry([&](Index point, Index place, double value) {
      *next++ = value == 0 && map_.keeps_zeros ? 0 : map_.value(point, map_.kept[place], value);
    });
    return piece;
  }
  const bool by_point = old.form == Piece::Form::sparse_by_point;
  for (Index line = 0; line < old.sparse.rows(); ++line) {
    if (!by_point && !is_kept(old.features.begin + line)) continue;
    for (Index entry = old.sparse.offsets[line]; entry < old.sparse.offsets[line + 1]; ++entry) {
      const Id across = old.sparse.indices[entry];
      const Index feature = old.features.begin + (by_point ? across : line);
      if (!is_kept(feature)) continue;
      piece.sparse.add(by_point ? static_cast<Id>(places_[feature] - kept.begin) : across,
                       map_.value(points.begin + (by_point ? line : across), feature, old.sparse.values[entry]));
    }
    piece.sparse.end_row();
  }
  return piece;
}

}  // namespace ensc
