#include "cluster/graph/graph.hpp"

#include <numeric>

namespace ensc {

Graph::Graph(const Communicator& comm, const Partition& partition, SparseRows weights)
    : comm_(comm), partition_(partition), weights_(std::move(weights)) {
  const Range mine = partition.mine();
  // By symmetry, a rank needs exactly those of our rows that touch its own.
  std::vector<std::vector<Id>> sent(comm.size());
  for (Id i = 0; i < own(); ++i) {
    for (const Id column : weights_.indices_of(i)) {
      if (mine.contains(column)) continue;
      ghosts_.push_back(column);
      auto& rows = sent[partition.owner(column)];
      if (rows.empty() || rows.back() != i) rows.push_back(i);
    }
  }
  std::ranges::sort(ghosts_);
  ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());
  ghosts_.shrink_to_fit();
  const auto place = [&](Index vertex) { return std::ranges::lower_bound(ghosts_, vertex) - ghosts_.begin(); };
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (sent[rank].empty()) continue;
    const Index first = std::ssize(sent_rows_);
    sent_rows_.insert(sent_rows_.end(), sent[rank].begin(), sent[rank].end());
    neighbours_.push_back({rank,
                           {first, std::ssize(sent_rows_)},
                           {place(partition.range(rank).begin), place(partition.range(rank).end)}});
  }
  local_columns_.reserve(weights_.indices.size());
  for (const Id column : weights_.indices)
    local_columns_.push_back(static_cast<Id>(mine.contains(column) ? column - mine.begin : own() + place(column)));
  degrees_.resize(own_and_ghosts());
  for (Index i = 0; i < own(); ++i)
    degrees_[i] = std::accumulate(weights_.values_of(i).begin(), weights_.values_of(i).end(), 0.0);
  fetch_ghosts(degrees_.data());
}

void Graph::fetch_ghost_bytes(std::byte* values, Index row_bytes) const {
  send_buffer_.resize(sent_rows_.size() * row_bytes);
  for (std::size_t i = 0; i < sent_rows_.size(); ++i)
    std::copy_n(values + sent_rows_[i] * row_bytes, row_bytes, &send_buffer_[i * row_bytes]);
  std::vector<Communicator::Parcel<const std::byte>> sends;
  std::vector<Communicator::Parcel<std::byte>> receives;
  for (const auto& [rank, sent, ghosts] : neighbours_) {
    sends.push_back({rank, std::span(send_buffer_).subspan(sent.begin * row_bytes, sent.size() * row_bytes)});
    receives.push_back(
        {rank, {values + (own() + ghosts.begin) * row_bytes, values + (own() + ghosts.end) * row_bytes}});
  }
  comm_.transfer(sends, receives);
}

Graph Graph::subgraph(const std::function<bool(Index, Index)>& keep) const {
  SparseRows kept;
  for (Index i = 0; i < own(); ++i) {
    for (Index entry = weights_.offsets[i]; entry < weights_.offsets[i + 1]; ++entry) {
      if (keep(global(i), weights_.indices[entry])) kept.add(weights_.indices[entry], weights_.values[entry]);
    }
    kept.end_row();
  }
  return {comm_, partition_, std::move(kept)};
}

}  // namespace ensc
