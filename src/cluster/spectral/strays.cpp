#include "cluster/spectral/strays.hpp"

#include <map>

#include "base/sampling.hpp"
#include "cluster/community/linkage.hpp"
#include "cluster/subspaces/subspaces.hpp"

namespace ensc {
namespace {

constexpr Index kMisfitSample = 256;

/// A row for each of the `fitted` groups' subspaces, and a column for each of the `measured` groups: the mean
/// squared distance of a sample of its points.
Matrix misfits(const Communicator& comm, const Atoms& atoms, const Groups& fitted, const Groups& measured) {
  Groups samples;
  for (const auto& group : measured) samples.push_back(spread_sample(group, kMisfitSample));
  const auto rows = map_fitted_bases(comm, atoms, fitted, [&](Matrix basis) {
    Subspaces one;
    one.dimensions = {static_cast<Id>(basis.rows())};
    one.bases = std::move(basis);
    std::vector<double> means;
    for (const auto& sample : samples) means.push_back(distances_to(one, atoms, sample).array().square().mean());
    return means;
  });
  return Matrix::NullaryExpr(std::ssize(fitted), std::ssize(measured),
                             [&](Index i, Index j) { return rows[i][j]; });
}

}  // namespace

double stray_size(Index points, Index clusters) {
  const double mean = static_cast<double>(points) / static_cast<double>(clusters);
  return std::max(std::min(mean / 20, std::sqrt(mean)), std::min(mean / 3, 4.0));
}

std::vector<Id> merge_components(const Communicator& comm, const Slots& points, const std::vector<Id>& components,
                                 Index count, Index clusters) {
  // Merging is cubic, so only the largest take part, and the rest are attached afterwards.
  count = std::min(count, clusters + 400);
  std::vector<Id> owner = first_ids(count);
  if (count > clusters) {
    const Groups groups = group_by_label(points.ids(), components, count);
    const Matrix costs = misfits(comm, points.atoms(), groups, groups);
    owner = agglomerate(costs.cwiseMin(costs.transpose()), clusters);
  }
  std::vector<Id> labels = components;
  for (Id& label : labels) label = label >= 0 && label < count ? owner[label] : -1;
  return labels;
}

Index attach_strays(const Communicator& comm, const Slots& points, const std::vector<Id>& components,
                    const BitSet& linked, Index clusters, std::vector<Id>& labels) {
  std::map<Id, Id> numbers;  // each stray component's place in `strays`
  Groups strays;
  const auto is_stray = [&](std::size_t slot) {
    return labels[slot] < 0 && linked.contains(static_cast<Index>(slot));
  };
  for (std::size_t slot = 0; slot < labels.size(); ++slot) {
    if (!is_stray(slot)) continue;
    const auto [place, added] = numbers.emplace(components[slot], strays.size());
    if (added) strays.emplace_back();
    strays[place->second].push_back(points.ids()[slot]);
  }
  if (strays.empty()) return 0;
  const Matrix costs = misfits(comm, points.atoms(), group_by_label(points.ids(), labels, clusters), strays);
  std::vector<Id> best(strays.size());
  for (Index stray = 0; stray < costs.cols(); ++stray) costs.col(stray).minCoeff(&best[stray]);
  Index count = 0;
  for (std::size_t slot = 0; slot < labels.size(); ++slot) {
    if (!is_stray(slot)) continue;
    labels[slot] = best[numbers.at(components[slot])];
    ++count;
  }
  return count;
}

}  // namespace ensc
