#pragma once

#include <list>
#include <optional>

#include "parallel/communicator.hpp"

namespace ensc {

/// Messages of any size that neither side waits for. Those between two ranks arrive in order.
class Mailbox {
 public:
  struct Message {
    int sender;
    Bytes bytes;
  };

  explicit Mailbox(const Communicator& comm) : comm_(comm) {}

  void send(int rank, Bytes bytes);
  std::optional<Message> receive();
  /// Says that this rank expects no more messages. It must go on answering until all_closed().
  void close();
  bool all_closed();

 private:
  struct Pending {
    Bytes bytes;
    std::vector<MPI_Request> parts{};
  };

  const Communicator& comm_;
  std::list<Pending> pending_;
  std::list<Bytes> own_;  // from this rank to itself
  std::optional<MPI_Request> barrier_;
};

}  // namespace ensc
