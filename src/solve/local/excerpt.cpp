#include "solve/local/excerpt.hpp"

#include <numeric>

namespace ensc {

Excerpt::Excerpt(const Atoms& whole, std::vector<Id> ids) : atoms_(whole), ids_(std::move(ids)), offsets_{0} {
  std::ranges::sort(ids_);
  for (const Id id : ids_) {
    scales_.push_back(whole.scales[id]);
    offsets_.push_back(offsets_.back() + whole.start_of(id + 1) - whole.start_of(id));
  }
  const Index bytes = bytes_of(whole.type);
  const auto* values = static_cast<const std::byte*>(whole.data);
  values_.reserve(offsets_.back() * bytes);
  for (const Id id : ids_)
    values_.insert(values_.end(), values + whole.start_of(id) * bytes, values + whole.start_of(id + 1) * bytes);
  atoms_.count = std::ssize(ids_);
  atoms_.data = values_.data();
  atoms_.scales = scales_.data();
  if (whole.is_sparse()) copy_features(whole);
}

void Excerpt::copy_features(const Atoms& whole) {
  for (const Id id : ids_)
    features_.insert(features_.end(), whole.features + whole.offsets[id], whole.features + whole.offsets[id + 1]);
  std::vector<Id> used_before(whole.dimension + 1);
  for (const Id feature : features_) used_before[feature + 1] = 1;
  std::partial_sum(used_before.begin(), used_before.end(), used_before.begin());
  for (Id& feature : features_) feature = used_before[feature];
  atoms_.dimension = used_before.back();
  atoms_.offsets = offsets_.data();
  atoms_.features = features_.data();
}

Id Excerpt::inner(Id outer) const {
  const auto place = std::ranges::lower_bound(ids_, outer);
  return place != ids_.end() && *place == outer ? static_cast<Id>(place - ids_.begin()) : -1;
}

}  // namespace ensc
