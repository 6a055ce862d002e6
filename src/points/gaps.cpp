#include "points/gaps.hpp"

#include <numeric>

#include "core/mapped_source.hpp"
#include "data/missing.hpp"
#include "data/survey.hpp"

namespace ensc {

Gaps find_gaps(const Communicator& comm, const PointSource& source, Missing missing,
               const std::vector<bool>* needed) {
  std::vector<Index> by_feature(source.features());
  std::atomic<std::uint64_t> hash = 0;
  comm.share(source.pieces(), [&](Index number) {
    const Piece piece = source.read(number);
    const Survey found = survey(source, piece);
    hash += found.hash;
    if (!found.has_missing) return;
    piece.for_each_entry([&](Index, Index feature, double value) {
      if (std::isnan(value)) ++std::atomic_ref(by_feature[feature]);
    });
  });
  comm.sum(by_feature);
  Gaps gaps;
  gaps.identity = identity_of(comm, source, hash);
  if (std::ranges::max(by_feature) == 0) return gaps;
  std::vector<bool> counts(source.features());
  for (Id feature = 0; feature < source.features(); ++feature) {
    counts[feature] = needed != nullptr ? (*needed)[feature] : by_feature[feature] < source.points();
    if (needed == nullptr && !counts[feature]) gaps.empty_features.push_back(feature);
  }
  if (std::ssize(gaps.empty_features) == source.features()) refuse_all_missing(source);
  const MappedSource counted(
      source, {[&](Index, Index feature, double value) { return counts[feature] ? value : 0; }, true, {}});
  MissingValues values(source);
  comm.share(counted.pieces(), [&](Index number) { values.count(counted.read(number)); });
  const Index lacking = std::ranges::count(counts, true) - (source.features() - source.stored_features());
  gaps.missing_points = values.points(comm, missing == Missing::skip ? 1 : std::max<Index>(lacking, 1));
  return gaps;
}

}  // namespace ensc
