#include <gtest/gtest.h>

#include <deque>

#include "base/random.hpp"
#include "solve/schedule/client.hpp"
#include "solve/schedule/workers.hpp"

namespace ensc::test {
namespace {

using State = Client::State;
using Outlook = Grant::Outlook;

/// A rank whose workers and messages move only when told to.
struct SimulatedRank {
  Client client;
  Client::Status status{};
  std::optional<Request> request{};
  std::optional<Grant> grant{};
  std::deque<Index> queue{};

  /// One step, or a delay.
  void step(Coordinator& coordinator, std::vector<int>& solved, Random& random) {
    status.seconds += 0.05 * random.uniform();
    const bool halts = status.troubled || client.outlook() == Outlook::halt;
    for (Index i = random.below(6); i > 0 && !queue.empty() && !halts; --i, ++status.finished, queue.pop_front())
      ++solved[queue.front()];
    status.queued = std::ssize(queue);
    status.ended = halts || (queue.empty() && client.outlook() == Outlook::exhausted);
    if (const auto next = client.update(status)) request = next;
    if (random.below(2) == 0) return;
    if (request) {
      grant = coordinator.answer(*std::exchange(request, std::nullopt));
      return;
    }
    if (!grant) return;
    client.state() == State::fetching ? client.on_starts() : client.on_grant(*grant);
    if (client.state() == State::fetching) return;
    EXPECT_TRUE(grant->slots.size() == 0 || grant->slots.begin / 100 == (grant->slots.end - 1) / 100);
    for (Index slot = grant->slots.begin; slot < grant->slots.end; ++slot) queue.push_back(slot);
    grant.reset();
  }
};

}  // namespace

TEST(Schedule, EverySlotIsSolvedOnceWhateverTheOrderOfEvents) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Index slots = 1 + random.below(900);
    BitSet done(slots);
    for (Index i = random.below(3) * slots / 2; i > 0; --i) done.add(random.below(slots));
    std::vector<SimulatedRank> ranks(1 + random.below(5), {Client(1 + random.below(20), seed % 2 == 0)});
    Coordinator coordinator(slots, done, static_cast<int>(ranks.size()),
                            [&](Index slot) { return std::min(slot / 100 * 100 + 100, slots); });
    std::vector<int> solved(slots);
    const bool fails = seed % 3 == 0;
    const auto is_finished = [](const SimulatedRank& rank) { return rank.client.state() == State::finished; };
    for (int step = 0; !std::ranges::all_of(ranks, is_finished); ++step) {
      ASSERT_LT(step, 100'000) << "seed " << seed;
      if (fails && step == seed % 50) ranks.back().status.troubled = true;
      ranks[random.below(std::ssize(ranks))].step(coordinator, solved, random);
    }
    for (const SimulatedRank& rank : ranks) EXPECT_FALSE(rank.request || rank.grant) << "seed " << seed;
    for (Index slot = 0; slot < slots; ++slot) {
      const int wanted = done.contains(slot) ? 0 : 1;
      ASSERT_TRUE(fails ? solved[slot] <= wanted : solved[slot] == wanted) << "seed " << seed << ", slot " << slot;
    }
  }
}

TEST(Schedule, AHaltReachesEveryLaterRequest) {
  const BitSet done(1000);
  Coordinator coordinator(1000, done, 2, [](Index) { return 1000; });
  EXPECT_EQ(coordinator.answer({900, 0, 0}).slots.size(), 250);  // half of a fair share
  Client client(10, false);
  EXPECT_EQ(coordinator.answer(*client.update({0, 0, 50, false, true})).outlook, Outlook::halt);
  EXPECT_EQ(coordinator.answer({10, 7, 0}).outlook, Outlook::halt);
  EXPECT_EQ(coordinator.finished(), 7);
}

TEST(Schedule, ARunOfSlotsIsGrantedWholeAndGoesToOneThread) {
  const RunEnd hundreds = [](Index slot) { return slot / 100 * 100 + 100; };
  const BitSet done(1000);
  Coordinator coordinator(
      1000, done, 2, [](Index) { return 1000; }, hundreds);
  EXPECT_EQ(coordinator.answer({130, 0, 0}).slots.end, 200);
  EXPECT_EQ(coordinator.answer({0, 0, 0}).slots.size(), 0);
  std::atomic<int> threads = 0;
  const BatchSolver solver = [&](const Feed& feed) {
    const int thread = ++threads;
    while (const auto task = feed.take(true)) {
      std::this_thread::yield();
      feed.give({{task->start.facts.slot, thread}, {}, {}});
    }
  };
  Workers workers(solver, 4, 1, hundreds);
  std::vector<Task> tasks(1000);
  for (Id slot = 0; slot < 1000; ++slot) tasks[slot].start.facts.slot = slot_at(slot);
  workers.add(std::move(tasks));
  workers.close();
  std::vector<int> thread_of(1000);
  for (Workers::Status status; !status.ended;) {
    status = workers.collect(1e-3, 0);
    for (const Solution& solution : status.finished) thread_of[place(solution.facts.slot)] = solution.facts.rounds;
  }
  EXPECT_GT(std::ranges::min(thread_of), 0);
  for (Id slot = 0; slot < 1000; ++slot) EXPECT_EQ(thread_of[slot], thread_of[hundreds(slot) - 1]);
}

TEST(Schedule, WorkersFinishEachTaskOnceOrReportTheirError) {
  for (const Id fatal : {-1, 700}) {
    const BatchSolver solver = [&](const Feed& feed) {
      for (std::optional<Task> task; !feed.halt && (task = feed.take(true));) {
        if (task->target == fatal) throw std::runtime_error("broken");
        feed.give({{slot_at(task->target)}, {}, {}});
      }
    };
    Workers workers(solver, 4, 1);
    std::vector<int> solved(2000);
    Workers::Status status;
    for (Id next = 0; !status.ended;) {
      std::vector<Task> tasks;
      while (next < 2000 && tasks.size() < 37) tasks.push_back({next++, {}});
      workers.add(std::move(tasks));
      if (next == 2000) workers.close();
      status = workers.collect(1e-3, 5);
      for (const Solution& solution : status.finished) ++solved[place(solution.facts.slot)];
      if (status.error) workers.halt();
    }
    EXPECT_EQ(status.error != nullptr, fatal >= 0);
    EXPECT_EQ(std::ranges::max(solved), 1);
    EXPECT_EQ(std::ranges::min(solved), fatal >= 0 ? 0 : 1);
  }
}

}  // namespace ensc::test
