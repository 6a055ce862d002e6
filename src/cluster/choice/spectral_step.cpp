#include "cluster/choice/spectral_step.hpp"

#include <numeric>

#include "cluster/spectral/graph_cut.hpp"

namespace ensc {
namespace {

void record_graph(Job& job, const Slots& slots, const Graph& graph, MainComponents& parts, Cut& cut,
                  Clustering& result) {
  const auto in_eigenvectors = job.clock.time("eigenvectors");
  result.eigenvalues = cut.embedding.values;
  result.converged = cut.converged;
  result.spectrum = parts.rough_spectrum();
  const auto in_collect = job.clock.time("collect");
  result.affinity = slots.in_input_order(graph.weights());
  result.embedding = slots.in_input_order(std::exchange(cut.embedding.vectors, {}));
}

/// Each nearly separate part of a graph has an eigenvalue near 1, however small it is.
void warn_if_lopsided(const Communicator& comm, std::span<const Id> labels, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Id label : labels) {
    if (label >= 0) ++sizes[label];
  }
  const Index largest = std::ranges::max(sizes);
  const Index all = std::reduce(sizes.begin(), sizes.end());
  // Unless the other clusters average under half of an even share.
  if (2 * clusters * (all - largest) >= (clusters - 1) * all) return;
  comm.warn(
      Note::Topic::lopsided_cut,
      fmt::format("the plain spectral step put {} of {} points in one cluster, because small components of the "
                  "graph, or nearly separate parts, took its eigenvectors; unless the classes are that uneven, "
                  "give more `eigenvectors`, or leave that option out",
                  largest, all));
}

}  // namespace

std::optional<std::vector<Id>> cut_spectrally(Job& job, const Slots& slots, const Graph& graph,
                                              const BitSet& linked, const ClusterOptions& options,
                                              Clustering& result) {
  GraphCutter cutter(job, slots, graph, linked, options);
  std::optional<Cut> cut = cutter.cut(options.eigenvectors.value_or(*options.clusters));
  if (!cut) return std::nullopt;
  if (cut->strays > 0)
    job.comm.note(fmt::format("{} points in small separate groups joined the cluster whose subspace they fit best",
                              cut->strays));
  warn_if_lopsided(job.comm, cut->labels, *options.clusters);
  record_graph(job, slots, graph, cutter.parts(), *cut, result);
  return std::move(cut->labels);
}

void record_embedding(Job& job, const Slots& slots, const Graph& graph, std::span<const Id> labels,
                      ClusterOptions options, Clustering& result) {
  const auto in_eigenvectors = job.clock.time("eigenvectors");
  const int count = std::min(*options.clusters, kMostEmbedded);
  options.clusters = count;
  MainComponents parts(graph, stray_size(std::ssize(labels), count), options, labels);
  Cut cut = parts.embed(count);
  record_graph(job, slots, graph, parts, cut, result);
}

}  // namespace ensc
