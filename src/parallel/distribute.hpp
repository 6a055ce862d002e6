#pragma once

#include "base/sparse.hpp"
#include "parallel/partition.hpp"

namespace ensc {

/// Builds a distributed sparse matrix from entries that any rank may hold. Collective.
/// `produce(emit)` calls emit(row, column, value), and runs twice. Repeated entries are added.
template <class Produce>
SparseRows distribute(const Communicator& comm, const Partition& partition, Produce produce) {
  std::vector<std::vector<Entry>> outgoing(comm.size());
  comm.together([&] {
    std::vector<Index> counts(divide_up(partition.rows(), Partition::kBlock));
    produce([&](Index row, Index, double) { ++counts[row / Partition::kBlock]; });
    std::vector<int> owners(counts.size());
    std::vector<Index> totals(comm.size());
    for (Index block = 0; block < std::ssize(counts); ++block) {
      owners[block] = partition.owner(block * Partition::kBlock);
      totals[owners[block]] += counts[block];
    }
    for (int rank = 0; rank < comm.size(); ++rank) outgoing[rank].reserve(totals[rank]);
    produce([&](Index row, Index column, double value) {
      outgoing[owners[row / Partition::kBlock]].push_back({static_cast<Id>(row), static_cast<Id>(column), value});
    });
  });
  const std::vector<Entry> entries = comm.exchange(std::move(outgoing));
  SparseRows rows;
  comm.together([&] { rows = assemble(entries, partition.mine()); });
  return rows;
}

/// Calls visit(row, column, value) for each entry, with rows counted from `first_row`.
template <class Visit>
void for_each_entry(const SparseRows& rows, Index first_row, Visit visit) {
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index entry = rows.offsets[i]; entry < rows.offsets[i + 1]; ++entry)
      visit(first_row + i, rows.indices[entry], rows.values[entry]);
  }
}

}  // namespace ensc
