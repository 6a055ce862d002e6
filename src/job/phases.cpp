#include "job/phases.hpp"

namespace ensc {

void PhaseClock::enter(std::string_view name) {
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
  current_ = name.empty() ? -1 : std::ranges::find(names_, name) - names_.begin();
  if (current_ == std::ssize(names_)) {
    names_.emplace_back(name);
    costs_.emplace_back();
  }
}

std::vector<Phase> PhaseClock::report() {
  enter("");
  const std::vector<PhaseCost> all = comm_.gather(costs_);
  std::vector<Phase> phases;
  for (const std::string& name : names_) phases.push_back({name, {}});
  for (std::size_t i = 0; i < all.size(); ++i) phases[i % names_.size()].ranks.push_back(all[i]);
  return phases;
}

}  // namespace ensc
