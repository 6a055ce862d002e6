#include "parallel/mailbox.hpp"

namespace ensc {
namespace {

/// A message goes in parts of the largest size, and a shorter last one.
constexpr int kMessageTag = 1;

bool has_finished(MPI_Request& request) {
  int finished = 0;
  MPI_Test(&request, &finished, MPI_STATUS_IGNORE);
  return finished != 0;
}

}  // namespace

void Mailbox::send(int rank, Bytes bytes) {
  if (rank == comm_.rank()) return own_.push_back(std::move(bytes));
  comm_.traffic().messages += 1;
  comm_.traffic().bytes += std::ssize(bytes);
  Pending& message = pending_.emplace_back(Pending{std::move(bytes)});
  const Index size = std::ssize(message.bytes);
  for (Index first = 0; first <= size; first += comm_.largest_message()) {
    MPI_Isend(message.bytes.data() + first, static_cast<int>(std::min(size - first, comm_.largest_message())),
              MPI_BYTE, rank, kMessageTag, comm_.handle(), &message.parts.emplace_back());
  }
}

std::optional<Mailbox::Message> Mailbox::receive() {
  if (!own_.empty()) {
    Message message{comm_.rank(), std::move(own_.front())};
    own_.pop_front();
    return message;
  }
  if (comm_.size() == 1) return std::nullopt;
  pending_.remove_if([](Pending& message) { return std::ranges::all_of(message.parts, has_finished); });
  int arrived = 0;
  MPI_Status status;
  // Open MPI looks for a match before it makes progress, so a new message shows on the second probe.
  for (int i = 0; i < 2 && arrived == 0; ++i)
    MPI_Iprobe(MPI_ANY_SOURCE, kMessageTag, comm_.handle(), &arrived, &status);
  if (arrived == 0) return std::nullopt;
  Message message{status.MPI_SOURCE, {}};
  while (true) {
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    message.bytes.resize(message.bytes.size() + size);
    MPI_Recv(message.bytes.data() + message.bytes.size() - size, size, MPI_BYTE, message.sender, kMessageTag,
             comm_.handle(), MPI_STATUS_IGNORE);
    if (size < comm_.largest_message()) return message;
    MPI_Probe(message.sender, kMessageTag, comm_.handle(), &status);
  }
}

void Mailbox::close() {
  if (barrier_) return;
  barrier_ = MPI_REQUEST_NULL;
  if (comm_.size() > 1) MPI_Ibarrier(comm_.handle(), &*barrier_);
}

bool Mailbox::all_closed() {
  return barrier_ && (comm_.size() == 1 || has_finished(*barrier_)) && pending_.empty();
}

}  // namespace ensc
