#include "choice/strays.hpp"

#include <map>

#include "community/linkage.hpp"
#include "core/sampling.hpp"
#include "subspaces/subspaces.hpp"

namespace ensc {
namespace {

/// For each group, its mean squared distance to each subspace, by a sample.
std::vector<double> misfits(const Subspaces& subspaces, const Atoms& atoms, std::span<const Id> group) {
  const Vector means = distances_to(subspaces, atoms, spread_sample(group, 256)).array().square().colwise().mean();
  return {means.begin(), means.end()};
}

}  // namespace

std::vector<Id> merge_components(const Communicator& comm, const PointSet& points,
                                 const std::vector<Id>& components, Index count, Index clusters) {
  // Merging is cubic, so only the largest take part, and the rest are attached afterwards.
  count = std::min(count, clusters + 400);
  std::vector<Id> owner = first_ids(count);
  if (count > clusters) {
    const Groups groups = group_by_label(points.ids(), components, count);
    const Subspaces subspaces = fit_subspaces(comm, points.atoms(), groups);
    const auto rows = comm.compute_each<double>(
        count, [&](Index group) { return misfits(subspaces, points.atoms(), groups[group]); });
    Matrix costs(count, count);
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j) costs(i, j) = std::min(rows[i][j], rows[j][i]);
    }
    owner = agglomerate(std::move(costs), clusters);
  }
  std::vector<Id> labels = components;
  for (Id& label : labels) label = label >= 0 && label < count ? owner[label] : -1;
  return labels;
}

Index attach_strays(const Communicator& comm, const PointSet& points, const std::vector<Id>& components,
                    const BitSet& linked, Index clusters, std::vector<Id>& labels) {
  std::map<Id, Id> numbers;  // of the stray components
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
  const Subspaces subspaces = fit_subspaces(comm, points.atoms(), group_by_label(points.ids(), labels, clusters));
  std::vector<Index> best(strays.size());
  comm.share(std::ssize(strays), [&](Index stray) {
    const std::vector<double> costs = misfits(subspaces, points.atoms(), strays[stray]);
    best[stray] = std::ranges::min_element(costs) - costs.begin();
  });
  comm.sum(best);
  Index count = 0;
  for (std::size_t slot = 0; slot < labels.size(); ++slot) {
    if (!is_stray(slot)) continue;
    labels[slot] = static_cast<Id>(best[numbers.at(components[slot])]);
    ++count;
  }
  return count;
}

}  // namespace ensc
