#include "solve/schedule/ledger.hpp"

#include <bit>

namespace ensc {

std::vector<SavedSolution> read_solutions(const Bytes& record, Index targets, Index atoms) {
  std::vector<SavedSolution> solutions;
  try {
    for (ByteReader reader(record); !reader.empty();) {
      Solution solution = Solution::unpack(reader);
      const auto target = std::bit_cast<Id>(std::exchange(solution.facts.slot, Slot::none));
      solutions.push_back({target, std::move(solution)});
    }
  } catch (const Error&) {
    return {};
  }
  const auto is_sound = [&](const SavedSolution& saved) {
    const Solution& solution = saved.solution;
    const auto& ids = solution.atoms;
    return Range{0, targets}.contains(saved.target) && ids.size() == solution.values.size() &&
           std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end() &&
           (ids.empty() || (ids.front() >= 0 && ids.back() < atoms)) &&
           std::ranges::all_of(solution.values, [](double value) { return std::isfinite(value); });
  };
  if (!std::ranges::all_of(solutions, is_sound)) solutions.clear();
  return solutions;
}

Ledger::Ledger(const Communicator& comm, std::span<const Id> targets, Index atoms, Journal* journal,
               std::string stage, std::span<const Bytes> adopted)
    : targets_(targets),
      router_(comm, Partition(comm, std::ssize(targets))),
      journal_(journal),
      stage_(std::move(stage)),
      restored_(std::ssize(targets)) {
  if (journal == nullptr) return;
  comm.together([&] {
    std::vector<Slot> slot_of(1 + std::ranges::max(targets), Slot::none);
    for (Index i = 0; i < std::ssize(targets); ++i) slot_of[targets[i]] = slot_at(i);
    std::vector<Bytes> records = journal->load(stage_);
    records.insert(records.end(), adopted.begin(), adopted.end());
    for (const Bytes& record : records) {
      for (auto& [target, solution] : read_solutions(record, std::ssize(slot_of), atoms)) {
        const Slot slot = solution.facts.slot = slot_of[target];
        if (slot == Slot::none) continue;
        restored_.add(place(slot));
        router_.send(place(slot), std::move(solution));
      }
    }
  });
  comm.merge(restored_.words());
}

void Ledger::add(Solution solution) {
  const Id row = place(solution.facts.slot);
  router_.send(row, solution);  // a copy, which drops the spare capacity
  if (journal_ == nullptr) return;
  solution.facts.slot = std::bit_cast<Slot>(targets_[row]);
  solution.pack(unsaved_);
}

void Ledger::save(bool now) {
  constexpr double seconds_between_saves = 0.5;
  if (unsaved_.empty() || (!now && since_save_.seconds() < seconds_between_saves)) return;
  since_save_.restart();
  journal_->save(stage_, std::exchange(unsaved_, {}));
}

}  // namespace ensc
