#include <thread>

#include "base/sampling.hpp"
#include "parallel/mailbox.hpp"
#include "parallel/partition.hpp"
#include "solve/schedule/dispatch.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

/// Answers each task with its target's number plus its start's gamma, after calling `pause`.
BatchSolver echo(const std::function<void()>& pause) {
  return [pause](const Feed& feed) {
    for (std::optional<Task> task; !feed.halt && (task = feed.take(true));) {
      pause();
      task->start.facts.gamma += task->target;
      feed.give(task->start);
    }
  };
}

RunOptions on_threads(int threads) {
  RunOptions run;
  run.threads = threads;
  return run;
}

}  // namespace

TEST(MpiComm, LongMessagesAreSplit) {
  const Communicator comm(MPI_COMM_WORLD, {}, 24);
  const auto letter = [](int from, int to) {
    return std::vector<Index>(from == 1 ? 0 : 11 + 7 * to, 100 * from + to);
  };
  std::vector<std::vector<Index>> outgoing;
  std::vector<Index> arriving;
  std::vector<Index> all;
  for (int rank = 0; rank < comm.size(); ++rank) {
    outgoing.push_back(letter(comm.rank(), rank));
    std::ranges::copy(letter(rank, comm.rank()), std::back_inserter(arriving));
    std::ranges::copy(letter(rank, rank), std::back_inserter(all));
  }
  EXPECT_EQ(comm.exchange(outgoing), arriving);
  EXPECT_EQ(comm.gather(letter(comm.rank(), comm.rank())), all);
  std::vector<Index> values = outgoing.back();
  comm.broadcast(values);
  const std::vector<Index> roots = letter(0, comm.size() - 1);
  EXPECT_EQ(values, roots);
  comm.sum(values);
  EXPECT_EQ(values, std::vector<Index>(roots.size(), roots[0] * comm.size()));
}

TEST(MpiComm, OneRanksFailureReachesAll) {
  const Communicator comm(MPI_COMM_WORLD, on_threads(2));
  const auto work = [&] {
    comm.for_each(50, [&](Index item) {
      if (comm.rank() == comm.size() - 1 && item == 31) refuse("item {}", item);
    });
  };
  EXPECT_EQ(error_of(Failure::bad_input, work), "item 31");
  EXPECT_EQ(comm.total(1), comm.size());
}

TEST(MpiComm, ALongLetterArrivesWhole) {
  const Communicator comm(MPI_COMM_WORLD, {}, 24);
  Mailbox mailbox(comm);
  const std::array<std::size_t, 4> sizes{0, 24, 100, 48};
  for (const std::size_t size : sizes) mailbox.send((comm.rank() + 1) % comm.size(), Bytes(size, std::byte{7}));
  for (const std::size_t size : sizes) {
    std::optional<Mailbox::Message> letter;
    while (!letter) letter = mailbox.receive();
    EXPECT_EQ(letter->bytes, Bytes(size, std::byte{7}));
  }
  for (mailbox.close(); !mailbox.all_closed();) mailbox.receive();
}

TEST(MpiComm, AnExceptionWithNoMessageIsStillAFailure) {
  const Communicator comm(MPI_COMM_WORLD);
  const auto throwing = [&](auto thrown) {
    return error_of(Failure::running, [&] {
      comm.together([&] {
        if (comm.is_root()) throw decltype(thrown)(thrown);
      });
    });
  };
  EXPECT_EQ(throwing(std::runtime_error("")), "rank 0 threw an exception that has no message");
  EXPECT_EQ(throwing(7), "rank 0 threw an exception that has no message");
}

TEST(MpiComm, LoopsTakeNoMoreThreadsThanThereAreCores) {
  RunOptions options;
  options.threads = 10000;
  const Communicator comm(MPI_COMM_WORLD, options);
  EXPECT_EQ(comm.threads(), 10000);
  EXPECT_LE(comm.total(comm.loop_threads()), std::max<Index>(std::thread::hardware_concurrency(), comm.size()));
}

TEST(MpiComm, PartitionsCoverEveryRowOnce) {
  const Communicator comm(MPI_COMM_WORLD);
  for (const Index rows : {Index{0}, Index{1}, Index{257}, Index{5000}, Index{3'000'000'000}}) {
    const Partition partition(comm, rows);
    EXPECT_EQ(comm.total(partition.mine().size()), rows);
    if (partition.mine().size() == 0) continue;
    EXPECT_EQ(partition.owner(partition.mine().begin), comm.rank());
    EXPECT_EQ(partition.owner(partition.mine().end - 1), comm.rank());
  }
}

TEST(MpiComm, ANodeSharesOneCopy) {
  const Communicator comm(MPI_COMM_WORLD);
  NodeTeam team(comm);
  const auto writers = team.allocate<int>(100);
  team.for_each(100, [&](Index item) { writers[item] += 1 + comm.node_rank(); });
  for (int item = 0; item < 100; ++item) EXPECT_EQ(writers[item], 1 + item % comm.node_size());
}

TEST(MpiDispatch, EachSlotIsSolvedOnceFromItsOwnStart) {
  const Communicator comm(MPI_COMM_WORLD, on_threads(2));
  for (const Index count : {1, 2, 3000}) {
    std::vector<Id> targets = first_ids(count);
    std::ranges::reverse(targets);
    std::atomic<Index> calls = 0;
    const BatchSolver solver = echo([&] { ++calls; });
    const auto first = solve_all(comm, solver, {targets, count, "first"}, nullptr);
    const auto second = solve_all(comm, solver, {targets, count, "second", &first}, nullptr);
    EXPECT_EQ(comm.total(calls), 2 * count);
    const Range mine = Partition(comm, count).mine();
    ASSERT_EQ(std::ssize(second), mine.size());
    for (Index slot = mine.begin; slot < mine.end; ++slot)
      EXPECT_EQ(second[slot - mine.begin].facts.gamma, 2 * targets[slot]);
  }
}

TEST(MpiDispatch, RecordsFollowTheirTargetsIntoAnotherOrder) {
  struct InMemory : Journal {
    std::vector<Bytes> records;
    void open(const std::string& /*key*/) override {}
    void remove() override {}
    std::vector<Bytes> load(const std::string& /*stage*/) override { return records; }
    void save(const std::string& /*stage*/, const Bytes& record) override { records.push_back(record); }
  } journal;
  const Communicator comm(MPI_COMM_WORLD);
  std::vector<Id> targets = first_ids(700);
  solve_all(comm, echo([] {}), {std::span(targets).first(400), 1, "solve"}, &journal);
  std::ranges::reverse(targets);
  std::atomic<Index> calls = 0;
  const auto resumed = solve_all(comm, echo([&] { ++calls; }), {targets, 1, "solve"}, &journal);
  EXPECT_EQ(comm.total(calls), 300);
  for (const Solution& solution : resumed) EXPECT_EQ(solution.facts.gamma, targets[place(solution.facts.slot)]);
}

TEST(MpiDispatch, ASlowRankIsLeftLittleWork) {
  const Communicator comm(MPI_COMM_WORLD, on_threads(1));
  if (comm.size() == 1) GTEST_SKIP() << "needs two ranks";
  const std::vector<Id> targets = first_ids(40000);
  for (const int slow : {0, comm.size() - 1}) {
    Index calls = 0;
    const auto pause = [&] {
      ++calls;
      if (comm.rank() == slow) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    solve_all(comm, echo(pause), {targets, 1, "uneven"}, nullptr);
    EXPECT_LT(comm.total(comm.rank() == slow ? calls : 0), 4000);
  }
}

TEST(MpiDispatch, AFailureOrStopOnOneRankEndsAll) {
  const std::vector<Id> targets = first_ids(1'000'000);
  for (const bool stops : {false, true}) {
    std::atomic<bool> troubled = false;
    RunOptions run = on_threads(2);
    run.should_stop = [&] { return stops && troubled; };
    const Communicator comm(MPI_COMM_WORLD, run);
    const auto pause = [&] {
      troubled = comm.rank() == comm.size() - 1;
      if (troubled && !stops) fail("broken");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    EXPECT_EQ(error_of(stops ? Failure::stopped : Failure::running,
                       [&] {
                         solve_all(comm, echo(pause), {targets, 1, "long"}, nullptr);
                       }),
              stops ? "stopped on request" : "broken");
  }
}

}  // namespace ensc::test
