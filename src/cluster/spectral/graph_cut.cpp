#include "cluster/spectral/graph_cut.hpp"

#include "cluster/spectral/kmeans.hpp"
#include "cluster/spectral/strays.hpp"
#include "cluster/subspaces/misfit.hpp"

namespace ensc {
namespace {

constexpr Index kLeastRareClassPoints = 8;
constexpr int kManyClusters = 64;

}  // namespace

BitSet linked_vertices(const Graph& graph) {
  BitSet linked(graph.partition().rows());
  for (Index i = 0; i < graph.own(); ++i) {
    if (graph.degrees()[i] > 0) linked.add(graph.global(i));
  }
  graph.comm().merge(linked.words());
  return linked;
}

MainComponents::MainComponents(const Graph& whole, double least_size, const ClusterOptions& options,
                               std::span<const Id> groups)
    : components_(find_components(whole)), own_(whole.own()) {
  const auto take_at_least = [&](double size) {
    for (; count_ < std::ssize(components_.sizes) && static_cast<double>(components_.sizes[count_]) >= size;
         ++count_)
      points_ += components_.sizes[count_];
  };
  take_at_least(std::max(least_size, 2.0));
  if (2 * points_ < whole.partition().rows() || points_ < *options.clusters) take_at_least(2);
  if (count_ < std::ssize(components_.sizes) && components_.sizes[count_] > 1) {
    trimmed_.emplace(whole.subgraph([&](Index vertex, Index) { return components_.of[vertex] < count_; }));
  }
  // The block is as wide for a given count as for the automatic choice, so that both get the same vectors. Where
  // many components give the clusters and their eigenvectors, further ones would cost far more than the whole job.
  const int clusters = *options.clusters;
  const int wanted = count_ >= clusters && clusters > kManyClusters ? clusters : most_eigenvectors(clusters);
  if (count_ > 0)
    eigensolver_.emplace(trimmed_ ? *trimmed_ : whole, components_, count_,
                         std::max(wanted, options.eigenvectors.value_or(0)), options.seed, groups);
}

Cut MainComponents::embed(Index eigenvectors, Effort effort) {
  if (!eigensolver_) return {{}, {Vector::Zero(eigenvectors), Matrix::Zero(own_, eigenvectors)}};
  Eigenpairs embedding = eigensolver_->converge(eigenvectors, effort);
  return {{}, std::move(embedding), eigensolver_->converged()};
}

Vector MainComponents::rough_spectrum() {
  constexpr double looseness = 1000;
  return eigensolver_ ? eigensolver_->converge(std::numeric_limits<Index>::max(), {looseness}).values : Vector();
}

GraphCutter::GraphCutter(Job& job, const Slots& points, const Graph& graph, const BitSet& linked,
                         const ClusterOptions& options, Effort effort, std::optional<double> least_size)
    : job_(job),
      points_(points),
      graph_(graph),
      linked_(linked),
      options_(options),
      effort_(effort),
      clusters_(*options.clusters),
      stray_size_(least_size.value_or(stray_size(graph.partition().rows(), clusters_))),
      parts_(main_components_of(graph)) {}

std::unique_ptr<MainComponents> GraphCutter::main_components_of(const Graph& graph) const {
  const auto in_eigenvectors = job_.clock.time("eigenvectors");
  return std::make_unique<MainComponents>(graph, stray_size_, options_);
}

Cut GraphCutter::cut_main(MainComponents& parts, Index eigenvectors) {
  const auto in_eigenvectors = job_.clock.time("eigenvectors");
  Cut cut = parts.embed(eigenvectors, effort_);
  const auto in_kmeans = job_.clock.time("kmeans");
  cut.labels = parts.count() >= clusters_
                   ? merge_components(job_.comm, points_, parts.components().of, parts.count(), clusters_)
                   : cluster_directions(job_.comm, graph_.partition(), cut.embedding.vectors, clusters_,
                                        options_.restarts, options_.seed);
  return cut;
}

Cut GraphCutter::cut_without_strays(Index eigenvectors) {
  Cut cut = cut_main(*parts_, eigenvectors);
  // A few points that hang on by a thread can take a cluster just as a component would. Cut them loose and try
  // again.
  std::unique_ptr<Graph> loosened;
  std::unique_ptr<MainComponents> parts;
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::vector<double> sizes(clusters_);
    for (const Id label : cut.labels) {
      if (label >= 0) ++sizes[label];
    }
    if (std::ranges::min(sizes) >= stray_size_) break;
    const auto group = [&](Index slot) {
      return cut.labels[slot] >= 0 && sizes[cut.labels[slot]] < stray_size_ ? cut.labels[slot] : -1;
    };
    auto next = std::make_unique<Graph>((loosened ? *loosened : graph_).subgraph([&](Index one, Index other) {
      return group(one) == group(other);
    }));
    auto next_parts = main_components_of(*next);
    if (next_parts->points() < clusters_ || next_parts->points() >= (parts ? parts : parts_)->points()) break;
    parts = std::move(next_parts);
    loosened = std::move(next);
    cut = cut_main(*parts, eigenvectors);
  }
  const MainComponents& last = parts ? *parts : *parts_;
  if (last.count() < std::ssize(last.components().sizes)) cut.largest_stray = last.components().sizes[last.count()];
  cut.strays = attach_strays(job_.comm, points_, last.components().of, linked_, clusters_, cut.labels);
  return cut;
}

std::optional<Cut> GraphCutter::cut(Index eigenvectors) {
  if (parts_->points() < clusters_) return std::nullopt;
  Cut strict = cut_without_strays(eigenvectors);
  // A group of more than a few points may be a rare class. It keeps its cluster if subspaces then fit better.
  if (strict.largest_stray < kLeastRareClassPoints) return strict;
  if (!lenient_)
    lenient_ =
        std::make_unique<GraphCutter>(job_, points_, graph_, linked_, options_, effort_, kLeastRareClassPoints);
  Cut lenient = lenient_->cut_without_strays(eigenvectors);
  const auto in_subspaces = job_.clock.time("subspaces");
  const auto misfit = [&](const Cut& cut) {
    return subspace_misfit(job_.comm, points_.atoms(), points_.ids(), cut.labels, clusters_);
  };
  const double lenient_misfit = misfit(lenient);
  return job_.comm.max(lenient_misfit / misfit(strict)) < 0.99 ? std::move(lenient) : std::move(strict);
}

}  // namespace ensc
