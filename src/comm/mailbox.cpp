#include "comm/mailbox.hpp"

namespace ensc {
namespace {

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
  MPI_Isend(letter.bytes.data(), static_cast<int>(letter.bytes.size()), MPI_BYTE, rank, kLetterTag, comm_.handle(),
            &letter.request);
}

std::optional<Mailbox::Letter> Mailbox::receive() {
  pending_.remove_if([](Pending& letter) { return has_finished(letter.request); });
  int arrived = 0;
  MPI_Status status;
  // Open MPI looks for a match before it makes progress, so a new letter shows on the second probe.
  for (int i = 0; i < 2 && arrived == 0; ++i)
    MPI_Iprobe(MPI_ANY_SOURCE, kLetterTag, comm_.handle(), &arrived, &status);
  if (arrived == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Letter letter{status.MPI_SOURCE, Bytes(size)};
  MPI_Recv(letter.bytes.data(), size, MPI_BYTE, letter.sender, kLetterTag, comm_.handle(), MPI_STATUS_IGNORE);
  return letter;
}

void Mailbox::close() {
  if (!barrier_) MPI_Ibarrier(comm_.handle(), &barrier_.emplace());
}

bool Mailbox::all_closed() { return barrier_ && has_finished(*barrier_) && pending_.empty(); }

}  // namespace ensc
