#include "cluster/community/coarse_graph.hpp"

#include <numeric>

#include "base/disjoint_sets.hpp"
#include "parallel/gather_rows.hpp"

namespace ensc {
namespace {

/// Groups each vertex with the neighbour that it is most closely tied to, for that one's volume. A vertex that
/// keeps most of its volume inside is a community already, and stays alone.
std::vector<Id> group_with_closest(const Communicator& comm, const SparseRows& rows, Index first_row,
                                   const std::vector<double>& volumes, std::span<const Id> walls) {
  constexpr double least_outside = 0.1;
  std::vector<Id> closest(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    closest[i] = static_cast<Id>(first_row + i);
    const auto weights = rows.values_of(i);
    if (std::accumulate(weights.begin(), weights.end(), 0.0) < least_outside * volumes[first_row + i]) continue;
    double most = 0;
    for (Index entry = rows.offsets[i]; entry < rows.offsets[i + 1]; ++entry) {
      if (!walls.empty() && walls[rows.indices[entry]] != walls[first_row + i]) continue;
      if (const double tie = rows.values[entry] / volumes[rows.indices[entry]]; tie > most) {
        most = tie;
        closest[i] = rows.indices[entry];
      }
    }
  }
  closest = comm.gather(closest);
  DisjointSets groups(std::ssize(closest));
  for (Id vertex = 0; vertex < std::ssize(closest); ++vertex) groups.join(vertex, closest[vertex]);
  return std::move(groups).names();
}

}  // namespace

CoarseGraph::CoarseGraph(const VolumeGraph& fine, Index least_vertices, Limits limits, std::vector<Id> walls)
    : walls_(std::move(walls)) {
  const Communicator& comm = fine.graph().comm();
  std::vector<double> volumes = comm.gather(fine.volumes());
  Index count = std::ssize(volumes);
  coarse_of_.resize(fine.graph().own());
  std::iota(coarse_of_.begin(), coarse_of_.end(), fine.graph().partition().mine().begin);

  SparseRows contracted;
  const SparseRows* rows = &fine.graph().weights();
  while (count > limits.vertices || comm.total(std::ssize(rows->indices)) > limits.entries) {
    std::vector<Id> groups = group_with_closest(comm, *rows, Partition(comm, count).mine().begin, volumes, walls_);
    const Index fewer = renumber(groups);
    if (fewer < least_vertices || 10 * fewer > 9 * count) break;
    contracted = contract(comm, *rows, Partition(comm, count).mine().begin, groups, fewer);
    rows = &contracted;
    volumes = add_by_label(volumes, groups, fewer);
    coarse_of_ = project(groups);
    // No vertex comes before its group.
    for (std::size_t vertex = 0; vertex < walls_.size(); ++vertex) walls_[groups[vertex]] = walls_[vertex];
    walls_.resize(std::min(std::ssize(walls_), fewer));
    count = fewer;
  }
  graph_ = {gather_rows(comm, *rows), std::move(volumes)};
}

std::vector<Id> CoarseGraph::project(std::span<const Id> labels) const {
  std::vector<Id> fine = coarse_of_;
  for (Id& label : fine) label = labels[label];
  return fine;
}

}  // namespace ensc
