#pragma once

#include "parallel/partition.hpp"

namespace ensc {

/// A symmetric weighted graph, distributed by rows, with the plan for fetching values at its neighbours.
/// Local numbering puts this rank's vertices first, then its ghosts: the other ranks' vertices that they touch.
class Graph {
 public:
  /// Collective. `weights` holds this rank's rows.
  Graph(const Communicator& comm, const Partition& partition, SparseRows weights);

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  [[nodiscard]] const SparseRows& weights() const { return weights_; }
  [[nodiscard]] Index own() const { return weights_.rows(); }
  [[nodiscard]] Index own_and_ghosts() const { return own() + std::ssize(ghosts_); }
  /// The columns of weights(), entry by entry, in local numbering.
  [[nodiscard]] const std::vector<Id>& local_columns() const { return local_columns_; }
  [[nodiscard]] Index global(Index local) const {
    return local < own() ? partition_.mine().begin + local : ghosts_[local - own()];
  }
  /// In local numbering.
  [[nodiscard]] const std::vector<double>& degrees() const { return degrees_; }

  /// Collective. Fills the ghosts' rows of an array with `width` values per local vertex.
  template <class T>
  void fetch_ghosts(T* values, Index width = 1) const {
    fetch_ghost_bytes(reinterpret_cast<std::byte*>(values), width * sizeof(T));
  }

  /// Collective. The graph with only the edges for which keep(vertex, neighbour) holds; it must be symmetric.
  [[nodiscard]] Graph subgraph(const std::function<bool(Index, Index)>& keep) const;

 private:
  struct Neighbour {
    int rank;
    Range sent;    // in sent_rows_
    Range ghosts;  // in ghosts_
  };
  void fetch_ghost_bytes(std::byte* values, Index row_bytes) const;

  const Communicator& comm_;
  Partition partition_;
  SparseRows weights_;
  std::vector<Id> ghosts_;
  std::vector<Id> local_columns_;
  std::vector<Id> sent_rows_;
  std::vector<Neighbour> neighbours_;
  std::vector<double> degrees_;
  mutable Bytes send_buffer_;
};

}  // namespace ensc
