#include "cluster/subspaces/clean_union.hpp"

#include "base/sampling.hpp"
#include "cluster/subspaces/evenness.hpp"
#include "cluster/subspaces/spectrum.hpp"
#include "kernels/products.hpp"
#include "parallel/partition.hpp"

namespace ensc {
namespace {

constexpr Index kPromisingPieces = 4;
constexpr Index kExamples = 9;
constexpr int kMostRounds = 3;
/// The share of points that may lie in no subspace. With k given, a class cannot hide among them.
constexpr double kMostOutliers = 0.02;
constexpr double kMostOutliersWithK = 0.1;
/// Under this mean margin, the subspaces are too close for their noise, or are mere patches of one larger subspace.
constexpr double kLeastMargin = 0.85;
/// A point and its copies are a line only if they are as many as a small class, among at most so many such points.
constexpr Id kLeastLine = 8;
constexpr Index kMostLines = 200;
constexpr Index kClumpSample = 200;

/// There must be at least one.
Subspaces stacked(const std::vector<const CleanSubspace*>& subspaces) {
  std::vector<std::vector<double>> bases;
  bases.reserve(subspaces.size());
  for (const CleanSubspace* one : subspaces)
    bases.emplace_back(one->basis.data(), one->basis.data() + one->basis.size());
  return stack_bases(bases, subspaces[0]->basis.cols());
}

}  // namespace

UnionFinder::UnionFinder(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids,
                         std::span<const Id> copies)
    : comm_(comm), atoms_(atoms), ids_(ids), copies_(copies), span_(span_of(comm, atoms, ids)) {}

std::vector<Id> UnionFinder::points_of(std::span<const Id> places) const {
  std::vector<Id> points;
  for (const Id place : places) points.push_back(ids_[place]);
  // Copies add no evidence about noise, so they count only where there is nothing else.
  if (places.size() == 1) points.resize(std::min(copies_[places[0]], kLeastLine), points[0]);
  return points;
}

std::vector<UnionFinder::Fitted> UnionFinder::fit(const Groups& groups) const {
  const auto packed = comm_.compute_each<double>(std::ssize(groups), [&](Index group) {
    const auto subspace = fit_clean_subspace(atoms_, points_of(groups[group]), span_);
    if (!subspace) return std::vector<double>();
    std::vector values(subspace->basis.data(), subspace->basis.data() + subspace->basis.size());
    values.push_back(subspace->reach);
    return values;
  });
  std::vector<Fitted> fitted;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (packed[group].empty()) continue;
    const Eigen::Map<const Matrix> basis(packed[group].data(), (std::ssize(packed[group]) - 1) / atoms_.dimension,
                                         atoms_.dimension);
    fitted.push_back({{basis, packed[group].back()},
                      points_of(spread_sample(groups[group], kExamples)),
                      std::ssize(groups[group])});
  }
  return fitted;
}

/// Goes through the subspaces in order, and keeps each unless most of its examples lie in those kept so far.
std::vector<Id> UnionFinder::first_holders(const std::vector<Fitted>& fitted) const {
  constexpr Index together = 16;  // subspaces whose examples share one product
  std::vector<Id> kept;
  for (Index first = 0; first < std::ssize(fitted); first += together) {
    const auto block = std::span(fitted).subspan(first, std::min(together, std::ssize(fitted) - first));
    std::vector<Id> examples;
    std::vector<const CleanSubspace*> subspaces;
    subspaces.reserve(kept.size() + block.size());
    for (const Id i : kept) subspaces.push_back(&fitted[i].subspace);
    for (const Fitted& one : block) {
      subspaces.push_back(&one.subspace);
      examples.insert(examples.end(), one.examples.begin(), one.examples.end());
    }
    const Matrix distances = distances_to(stacked(subspaces), atoms_, examples);
    const Index earlier = std::ssize(kept);
    Eigen::RowVectorXd reaches = Eigen::RowVectorXd::Constant(distances.cols(), -1);  // until it is kept
    for (Index i = 0; i < earlier; ++i) reaches[i] = subspaces[i]->reach;
    for (Index i = 0, row = 0; i < std::ssize(block); ++i) {
      Index held = 0;
      for (const Index end = row + std::ssize(block[i].examples); row < end; ++row)
        held += (distances.row(row) - reaches).minCoeff() <= 0 ? 1 : 0;
      if (2 * held > std::ssize(block[i].examples)) continue;
      kept.push_back(static_cast<Id>(first + i));
      reaches[earlier + i] = block[i].subspace.reach;
    }
  }
  return kept;
}

/// Drops each subspace whose points mostly lie in those of lower rank.
void UnionFinder::drop_repeats(std::vector<Fitted>& fitted,
                               const std::function<std::pair<double, Index>(const Fitted&)>& rank) const {
  std::ranges::stable_sort(fitted, {}, rank);
  std::vector<Id> kept;
  if (comm_.is_root()) kept = first_holders(fitted);
  comm_.broadcast(kept);
  std::vector<Fitted> all = std::exchange(fitted, {});
  for (const Id i : kept) fitted.push_back(std::move(all[i]));
}

UnionFinder::Placement UnionFinder::place(const std::vector<Fitted>& fitted) const {
  std::vector<const CleanSubspace*> subspaces;
  // Noise leaves a larger subspace in fewer directions, so its distances count for more.
  Eigen::RowVectorXd weights(fitted.size());
  for (const Fitted& one : fitted) {
    weights[std::ssize(subspaces)] = 1 / std::sqrt(span_ - one.subspace.basis.rows());
    subspaces.push_back(&one.subspace);
  }
  const Index own = Partition(comm_, std::ssize(ids_)).mine().size();
  std::vector<Id> labels(own);
  std::vector<float> margins(own);
  std::vector<char> is_held(own);
  for_each_distances(comm_, stacked(subspaces), atoms_, ids_, [&](Index i, auto distances) {
    // Among subspaces that all hold a point exactly, the smallest takes it.
    Eigen::RowVectorXd weighted = distances.cwiseMax(1e-6).cwiseProduct(weights);
    const double least = weighted.minCoeff(&labels[i]);
    if (distances[labels[i]] > fitted[labels[i]].subspace.reach) return;
    is_held[i] = 1;
    weighted[labels[i]] = HUGE_VAL;
    margins[i] = static_cast<float>(1 - std::pow(least / weighted.minCoeff(), 2));
  });
  Placement placement{{std::ssize(fitted), comm_.gather(labels), comm_.gather(margins)},
                      Groups(fitted.size()),
                      comm_.gather(is_held)};
  for (Id i = 0; i < std::ssize(ids_); ++i) {
    if (placement.is_held[i] != 0) placement.members[placement.found.labels[i]].push_back(i);
  }
  return placement;
}

bool UnionFinder::is_promising(Groups pieces) const {
  std::ranges::stable_sort(pieces, std::greater(), &Groups::value_type::size);
  pieces.resize(std::min(std::ssize(pieces), kPromisingPieces));
  return !fit(pieces).empty();
}

std::optional<CleanUnion> UnionFinder::find(const Groups& pieces, std::optional<int> clusters) const {
  Groups open;
  for (Id i = 0; i < std::ssize(ids_); ++i) {
    if (copies_[i] >= kLeastLine) open.push_back({i});
  }
  if (std::ssize(open) > kMostLines) open.clear();
  open.insert(open.end(), pieces.begin(), pieces.end());
  std::vector<Fitted> fitted;
  Placement placement;
  // Each round fits what is left of the pieces, and then each subspace again on all its points.
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Fitted> more = fit(open);
    if (more.empty()) break;
    std::ranges::move(more, std::back_inserter(fitted));
    // A patch may pass for a noisy line, and a piece of two subspaces for their sum. The cleanest and smallest
    // stay.
    drop_repeats(fitted, [](const Fitted& one) {
      return std::pair(one.subspace.reach * std::sqrt(one.subspace.basis.rows()), 0);
    });
    fitted = fit(place(fitted).members);
    // A sum of subspaces is no class of its own, and neither is one that lies within another.
    const auto dimension = [](const Fitted& one) { return one.subspace.basis.rows(); };
    drop_repeats(fitted, [&](const Fitted& one) { return std::pair(dimension(one), -one.members); });
    if (fitted.empty()) break;
    if (dimension(fitted.front()) < dimension(fitted.back()))
      drop_repeats(fitted, [&](const Fitted& one) { return std::pair(-dimension(one), -one.members); });
    placement = place(fitted);
    const auto loose = static_cast<double>(std::ranges::count(placement.is_held, 0));
    if (std::ssize(fitted) == clusters && loose <= kMostOutliers * static_cast<double>(ids_.size())) break;
    open = pieces;
    open.push_back(first_ids(std::ssize(ids_)));
    for (auto& piece : open) std::erase_if(piece, [&](Id i) { return placement.is_held[i] != 0; });
  }
  if (fitted.empty() || std::ssize(fitted) != clusters.value_or(std::ssize(fitted)) ||
      !is_convincing(fitted, placement, clusters.has_value()))
    return std::nullopt;
  return std::move(placement.found);
}

bool UnionFinder::is_convincing(const std::vector<Fitted>& fitted, const Placement& placement,
                                bool k_is_given) const {
  double held = 0;
  for (const auto& members : placement.members) {
    double margins = 0;
    for (const Id i : members) {
      held += copies_[i];
      margins += placement.found.margins[i];
    }
    if (margins <= kLeastMargin * static_cast<double>(members.size())) return false;
  }
  if (held <
      (1 - (k_is_given ? kMostOutliersWithK : kMostOutliers)) * std::reduce(copies_.begin(), copies_.end(), 0.0))
    return false;
  if (k_is_given) return true;
  // Two tight blobs span a plane, but they are two clusters.
  const auto are_clumped = comm_.compute_each<char>(std::ssize(fitted), [&](Index i) {
    const Matrix rows = rows_of(atoms_, points_of(spread_sample(placement.members[i], kClumpSample)));
    const double chance = 0.3 + 6 / std::sqrt(rows.rows());
    return std::vector<char>(unevenness(row_products(rows, fitted[i].subspace.basis)) > chance ? 1 : 0);
  });
  return std::ranges::all_of(are_clumped, &std::vector<char>::empty);
}

}  // namespace ensc
