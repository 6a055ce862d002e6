#include "comm/mailbox.hpp"

namespace ensc {
namespace {

/// A letter goes in parts of the largest size, and a shorter last one.
constexpr int kLetterTag = 1;

bool has_finished(MPI_Request& request) {
  int finished = 0;
  MPI_Test(&request, &finished, MPI_STATUS_IGNORE);
  return finished != 0;
}

}  // namespace

void Mailbox::send(int rank, Bytes bytes) {
  if (rank != comm_.rank()) {
    comm_.traffic().messages += 1;
    comm_.traffic().bytes += std::ssize(bytes);
  }
  Pending& letter = pending_.emplace_back(Pending{std::move(bytes)});
  const Index size = std::ssize(letter.bytes);
  for (Index first = 0; first <= size; first += comm_.largest_message()) {
    MPI_Isend(letter.bytes.data() + first, static_cast<int>(std::min(size - first, comm_.largest_message())),
              MPI_BYTE, rank, kLetterTag, comm_.handle(), &letter.parts.emplace_back());
  }
}

std::optional<Mailbox::Letter> Mailbox::receive() {
  pending_.remove_if([](Pending& letter) { return std::ranges::all_of(letter.parts, has_finished); });
  int arrived = 0;
  MPI_Status status;
  // Open MPI looks for a match before it makes progress, so a new letter shows on the second probe.
  for (int i = 0; i < 2 && arrived == 0; ++i)
    MPI_Iprobe(MPI_ANY_SOURCE, kLetterTag, comm_.handle(), &arrived, &status);
  if (arrived == 0) return std::nullopt;
  Letter letter{status.MPI_SOURCE, {}};
  while (true) {
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    letter.bytes.resize(letter.bytes.size() + size);
    MPI_Recv(letter.bytes.data() + letter.bytes.size() - size, size, MPI_BYTE, letter.sender, kLetterTag,
             comm_.handle(), MPI_STATUS_IGNORE);
    if (size < comm_.largest_message()) return letter;
    MPI_Probe(letter.sender, kLetterTag, comm_.handle(), &status);
  }
}

void Mailbox::close() {
  if (!barrier_) MPI_Ibarrier(comm_.handle(), &barrier_.emplace());
}

bool Mailbox::all_closed() { return barrier_ && has_finished(*barrier_) && pending_.empty(); }

}  // namespace ensc
