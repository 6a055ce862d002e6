#include "schedule/ledger.hpp"

namespace ensc {

std::vector<Solution> read_solutions(const Bytes& record, Index targets, Index atoms) {
  std::vector<Solution> solutions;
  try {
    for (ByteReader reader(record); !reader.empty();) solutions.push_back(Solution::unpack(reader));
  } catch (const Error&) {
    return {};
  }
  const auto is_sound = [&](const Solution& solution) {
    const auto& ids = solution.atoms;
    return Range{0, targets}.contains(solution.facts.slot) && ids.size() == solution.values.size() &&
           std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end() &&
           (ids.empty() || (ids.front() >= 0 && ids.back() < atoms)) &&
           std::ranges::all_of(solution.values, [](double value) { return std::isfinite(value); });
  };
  if (!std::ranges::all_of(solutions, is_sound)) solutions.clear();
  return solutions;
}

Ledger::Ledger(const Communicator& comm, std::span<const Id> targets, Index atoms, Journal& journal,
               std::string stage, std::span<const Bytes> adopted)
    : targets_(targets),
      router_(comm, Partition(comm, std::ssize(targets))),
      journal_(journal),
      stage_(std::move(stage)),
      restored_(std::ssize(targets)) {
  if (!journal.keeps_records()) return;
  comm.together([&] {
    std::vector<Id> slot_of(1 + std::ranges::max(targets), -1);
    for (Id slot = 0; slot < std::ssize(targets); ++slot) slot_of[targets[slot]] = slot;
    std::vector<Bytes> records = journal.load(stage_);
    records.insert(records.end(), adopted.begin(), adopted.end());
    for (const Bytes& record : records) {
      for (Solution& solution : read_solutions(record, std::ssize(slot_of), atoms)) {
        solution.facts.slot = slot_of[solution.facts.slot];
        if (solution.facts.slot < 0) continue;
        restored_.add(solution.facts.slot);
        router_.send(std::move(solution));
      }
    }
  });
  comm.merge(restored_.words());
}

void Ledger::add(Solution solution) {
  router_.send(solution);  // a copy, which drops the spare capacity
  if (!journal_.keeps_records()) return;
  solution.facts.slot = targets_[solution.facts.slot];
  solution.pack(unsaved_);
}

void Ledger::save(bool now) {
  constexpr double seconds_between_saves = 0.5;
  if (unsaved_.empty() || (!now && since_save_.seconds() < seconds_between_saves)) return;
  since_save_.restart();
  journal_.save(stage_, std::exchange(unsaved_, {}));
}

}  // namespace ensc
