#include "points/prepare/gaps.hpp"

#include <bit>
#include <mutex>

#include "points/source/mapped_source.hpp"
#include "points/source/missing.hpp"
#include "points/source/survey.hpp"

namespace ensc {

namespace {

/// Finds the pixels that have one value in all their bands, over pieces that any rank and thread may read. No
/// spectrum is like that, and it is how cubes mark a lack of data when no attribute does.
class FlatPixels {
 public:
  /// In fewer bands, such as red, green and blue, a flat pixel may be grey.
  static constexpr Index kLeastBands = 8;

  explicit FlatPixels(const PointSource& source)
      : counts_(source.grid_columns > 0 && source.features() >= kLeastBands ? source.points() : 0),
        extremes_(2 * counts_.size(), std::numeric_limits<Index>::min()) {}

  void look_at(const Piece& piece) {
    if (counts_.empty()) return;
    Matrix values = piece.dense;
    if (piece.form != Piece::Form::dense) {
      values.setZero(piece.points.size(), piece.features.size());
      piece.for_each_entry([&](Index point, Index feature, double value) {
        values(point - piece.points.begin, feature - piece.features.begin) = value;
      });
    }
    const std::lock_guard lock(mutex_);
    for (Index pixel = piece.points.begin; pixel < piece.points.end; ++pixel) {
      for (const double value : values.row(pixel - piece.points.begin)) {
        if (std::isnan(value)) continue;
        const auto bits = std::bit_cast<Index>(value + 0.0);  // the sum has no negative zero
        ++counts_[pixel];
        extremes_[2 * pixel] = std::max(extremes_[2 * pixel], bits);
        extremes_[2 * pixel + 1] = std::max(extremes_[2 * pixel + 1], ~bits);
      }
    }
  }

  /// Collective. Ascending.
  std::vector<Id> pixels(const Communicator& comm) {
    comm.sum(counts_);
    comm.max(extremes_);
    std::vector<Id> flat;
    for (Index pixel = 0; pixel < std::ssize(counts_); ++pixel) {
      if (counts_[pixel] >= kLeastBands && extremes_[2 * pixel] == ~extremes_[2 * pixel + 1])
        flat.push_back(static_cast<Id>(pixel));
    }
    return flat;
  }

  /// For a flat pixel.
  [[nodiscard]] bool is_zero(Index pixel) const { return extremes_[2 * pixel] == 0; }

 private:
  std::mutex mutex_;
  std::vector<Index> counts_;    // how many values each pixel has
  std::vector<Index> extremes_;  // the greatest of its values' bits, and of their complements
};

}  // namespace

Gaps find_gaps(const Communicator& comm, const PointSource& source, Missing missing,
               const std::vector<bool>* needed) {
  std::atomic<std::uint64_t> hash = 0;
  std::atomic<bool> has_missing = false;
  FlatPixels finder(source);
  comm.share(source.pieces(), [&](Index number) {
    const Piece piece = source.read(number);
    const Survey found = survey(source, piece);
    hash += found.hash;
    if (found.has_missing) has_missing = true;
    finder.look_at(piece);
  });
  const std::vector<Id> flat = finder.pixels(comm);
  Gaps gaps{{},
            flat,
            std::ssize(flat),
            std::ranges::all_of(flat, [&](Id pixel) { return finder.is_zero(pixel); }),
            identity_of(comm, source, hash)};
  if (comm.total(has_missing ? 1 : 0) == 0) return gaps;

  const auto is_gap = [&](Index point, double value) {
    return std::isnan(value) && !std::ranges::binary_search(flat, point);
  };
  std::vector<bool> counts = needed != nullptr ? *needed : std::vector<bool>(source.features(), true);
  if (needed == nullptr) {
    std::vector<Index> by_feature(source.features());
    comm.share(source.pieces(), [&](Index number) {
      source.read(number).for_each_entry([&](Index point, Index feature, double value) {
        if (is_gap(point, value)) ++std::atomic_ref(by_feature[feature]);
      });
    });
    comm.sum(by_feature);
    for (Id feature = 0; feature < source.features(); ++feature) {
      counts[feature] = by_feature[feature] < source.points() - gaps.flat_pixels;
      if (!counts[feature]) gaps.empty_features.push_back(feature);
    }
    if (std::ssize(gaps.empty_features) == source.features()) refuse_all_missing(source);
  }
  const MappedSource counted(source, {[&](Index point, Index feature, double value) {
                                        return counts[feature] && is_gap(point, value) ? value : 0;
                                      },
                                      true,
                                      {}});
  MissingValues values(source);
  comm.share(counted.pieces(), [&](Index number) { values.count(counted.read(number)); });
  const Index lacking = std::ranges::count(counts, true) - (source.features() - source.stored_features());
  gaps.missing_points.clear();
  std::ranges::merge(flat, values.points(comm, missing == Missing::skip ? 1 : std::max<Index>(lacking, 1)),
                     std::back_inserter(gaps.missing_points));
  return gaps;
}

}  // namespace ensc
