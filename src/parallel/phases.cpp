#include "parallel/phases.hpp"

namespace ensc {

Index PhaseClock::number_of(std::string_view name) {
  if (std::ranges::count(names_, name) == 0) {
    names_.emplace_back(name);
    costs_.emplace_back();
  }
  return std::ranges::find(names_, name) - names_.begin();
}

void PhaseClock::switch_to(Index phase) {
  const Traffic now = comm_.traffic();
  if (current_ >= 0) {
    PhaseCost& cost = costs_[current_];
    cost.seconds += since_entry_.seconds();
    cost.waiting_seconds += now.waiting_seconds - at_entry_.waiting_seconds;
    cost.messages += static_cast<double>(now.messages - at_entry_.messages);
    cost.bytes += static_cast<double>(now.bytes - at_entry_.bytes);
  }
  at_entry_ = now;
  since_entry_.restart();
  current_ = phase;
}

std::vector<Phase> PhaseClock::report() {
  switch_to(current_);
  const std::vector<PhaseCost> all = comm_.gather(costs_);
  std::vector<Phase> phases;
  for (const std::string& name : names_) phases.push_back({name, {}});
  for (std::size_t i = 0; i < all.size(); ++i) phases[i % names_.size()].ranks.push_back(all[i]);
  return phases;
}

}  // namespace ensc
