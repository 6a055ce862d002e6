#include "points/source/missing.hpp"

namespace ensc {

void clear_missing(Piece& piece) {
  for (const auto values : {std::span(piece.dense.data(), piece.dense.size()), std::span(piece.sparse.values)}) {
    for (double& value : values) value = std::isnan(value) ? 0 : value;
  }
}

void refuse_all_missing(const PointSource& source) {
  refuse("every point of {} is missing: its values are NaN or fill values, or were never written", source.name());
}

void MissingValues::make_room() {
  counts_.resize(source_.points());
  last_features_.resize(source_.points());
}

void MissingValues::count(const Piece& piece) {
  const std::lock_guard lock(mutex_);
  make_room();
  piece.for_each_entry([&](Index point, Index feature, double value) {
    if (!std::isnan(value)) return;
    ++counts_[point];
    last_features_[point] = std::max(last_features_[point], feature);
  });
}

std::vector<Id> MissingValues::points(const Communicator& comm, std::optional<Index> least) {
  if (comm.total(std::ssize(counts_)) == 0) return {};
  make_room();
  comm.sum(counts_);
  comm.max(last_features_);
  std::vector<Id> wholly;
  std::vector<Id> partly;
  for (Id point = 0; point < source_.points(); ++point) {
    if (counts_[point] > 0)
      (counts_[point] >= least.value_or(source_.stored_features()) ? wholly : partly).push_back(point);
  }
  if (!partly.empty()) {
    refuse(
        "{}: point {} has no value in {} (both counted from 0): it is NaN or a fill value, or was never written. "
        "{} point(s) are partly missing; fill them in, or (except in a regression) leave them unassigned with "
        "`missing` skip",
        source_.name(), partly[0], source_.describe_feature(last_features_[partly[0]]), partly.size());
  }
  return wholly;
}

}  // namespace ensc
