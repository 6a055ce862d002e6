#pragma once

#include "parallel/partition.hpp"

namespace ensc {

/// Takes rows of any form from the ranks that have them to the ranks that own them.
class RowRouter {
 public:
  RowRouter(const Communicator& comm, const Partition& partition)
      : comm_(comm), partition_(partition), outgoing_(comm.size()) {}

  [[nodiscard]] const Partition& partition() const { return partition_; }

  /// Calls keep(local number) if this rank owns the row, and otherwise pack(bytes), which appends it.
  template <class Keep, class Pack>
  void send(Index row, Keep keep, Pack pack) {
    if (partition_.mine().contains(row)) return keep(row - partition_.mine().begin);
    Bytes& bytes = outgoing_[partition_.owner(row)];
    put(bytes, static_cast<Id>(row));
    pack(bytes);
  }

  /// Collective. Calls unpack(local number, reader) for each row that arrives.
  template <class Unpack>
  void deliver(Unpack unpack) {
    const Bytes incoming = comm_.exchange(std::exchange(outgoing_, std::vector<Bytes>(comm_.size())));
    for (ByteReader reader(incoming); !reader.empty();) unpack(reader.take<Id>() - partition_.mine().begin, reader);
  }

 private:
  const Communicator& comm_;
  Partition partition_;
  std::vector<Bytes> outgoing_;
};

}  // namespace ensc
