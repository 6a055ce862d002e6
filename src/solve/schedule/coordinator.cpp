#include "solve/schedule/coordinator.hpp"

namespace ensc {

Coordinator::Coordinator(Index slots, const BitSet& done, int ranks, std::function<Index(Index)> owner_end,
                         RunEnd run_end)
    : slots_(slots),
      done_(done),
      ranks_(ranks),
      owner_end_(std::move(owner_end)),
      run_end_(std::move(run_end)),
      finished_(done.count()),
      unassigned_(slots - finished_) {}

Grant Coordinator::answer(const Request& request) {
  constexpr Index largest_grant = 1 << 14;
  halted_ = halted_ || request.halt != 0;
  finished_ += request.finished;
  while (next_ < slots_ && done_.contains(next_)) ++next_;
  if (halted_ || next_ == slots_) return {{}, halted_ ? Grant::Outlook::halt : Grant::Outlook::exhausted};
  const Index fair = ranks_ == 1 ? unassigned_ : divide_up(unassigned_, 2 * Index{ranks_});
  const Index count = std::min({request.wanted, fair, largest_grant});
  const Index end = count == 0 ? next_ : std::min(run_end_(std::min(next_ + count, slots_) - 1), owner_end_(next_));
  Range slots{next_, next_};
  while (slots.end < end && !done_.contains(slots.end)) ++slots.end;
  unassigned_ -= slots.size();
  next_ = slots.end;
  return {slots};
}

}  // namespace ensc
