#include "parallel/node_team.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "base/scope_exit.hpp"

namespace ensc {
namespace {

std::shared_ptr<void> map_memory(std::size_t bytes, int file) {
  const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);  // gathers miss the TLB on small pages
  return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

}  // namespace

void NodeTeam::for_each(Index count, const std::function<void(Index)>& work) {
  const Index ranks = comm_.node_size();
  comm_.for_each(divide_up(count - comm_.node_rank(), ranks),
                 [&](Index turn) { work(turn * ranks + comm_.node_rank()); });
}

std::shared_ptr<void> NodeTeam::allocate_bytes(std::size_t bytes) {
  // No one can guess the name, and an object that had it all the same would not be opened.
  std::random_device random;
  const std::array<unsigned, 4> own{random(), random(), random(), random()};
  const std::string name =
      fmt::format("/ensc-{:08x}", fmt::join(comm_.gather(std::vector{own})[comm_.node_leader()], ""));
  const bool shared = comm_.node_size() > 1;
  const bool leads = comm_.node_rank() == 0;
  int file = -1;
  const auto open = [&](int flags) {
    file = shm_open(name.c_str(), O_RDWR | flags, 0600);
    if (file < 0)
      fail("cannot open shared memory in /dev/shm: {}; run one rank per node, with `threads`",
           std::strerror(errno));
  };
  const ScopeExit closer([&] {
    if (file >= 0) close(file);
  });
  {
    // The name goes before any page is taken, so that a killed job leaves no memory behind.
    const ScopeExit remover([&] {
      if (leads && file >= 0) shm_unlink(name.c_str());
    });
    comm_.together([&] {
      if (shared && leads) open(O_CREAT | O_EXCL);
    });
    comm_.together([&] {
      if (!leads) open(0);
    });
  }
  std::shared_ptr<void> memory;
  comm_.together([&] {
    int error = 0;
    while (shared && leads && (error = posix_fallocate(file, 0, static_cast<off_t>(bytes))) == EINTR) {
    }
    if (error != 0) {
      fail(
          "cannot take {} MB of shared memory in /dev/shm: {}; enlarge it, or run one rank per node, with "
          "`threads`",
          bytes >> 20U, std::strerror(error));
    }
    memory = map_memory(bytes, file);
  });
  return memory;
}

}  // namespace ensc
