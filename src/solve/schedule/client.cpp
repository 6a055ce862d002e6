#include "solve/schedule/client.hpp"

namespace ensc {
namespace {

/// A rank asks for so much work, when this share of it is left.
constexpr double kGrantSeconds = 0.2;
constexpr double kLowShare = 0.1;
/// It reports at least this often, for the progress bar and to hear of a halt.
constexpr double kReportSeconds = 0.25;

}  // namespace

Index Client::work_for(double seconds) const {
  constexpr double least_seconds = 1e-3;
  return static_cast<Index>(seconds * static_cast<double>(status_.finished) / (status_.seconds + least_seconds));
}

Index Client::low_water() const {
  if (state_ != State::working || outlook_ != Grant::Outlook::more) return 0;
  return std::max(divide_up(batch_, 2), work_for(kLowShare * kGrantSeconds));
}

std::optional<Request> Client::update(const Status& status) {
  status_ = status;
  if (state_ != State::working) return std::nullopt;
  const bool hungry = status.queued < low_water();
  const bool must_halt = status.troubled && outlook_ != Grant::Outlook::halt;
  if (!hungry && !must_halt && (status.ended || status.seconds - reported_.seconds <= kReportSeconds)) {
    if (status.ended) state_ = State::finished;
    return std::nullopt;
  }
  state_ = State::waiting;
  return Request{hungry ? std::max(batch_, work_for(kGrantSeconds)) : 0,
                 status.finished - std::exchange(reported_, status).finished, status.troubled ? 1 : 0};
}

void Client::on_grant(const Grant& grant) {
  outlook_ = grant.outlook;
  state_ = has_starts_ && grant.slots.size() > 0 ? State::fetching : State::working;
}

}  // namespace ensc
