#pragma once

#include <optional>

#include "solve/schedule/coordinator.hpp"

namespace ensc {

/// One rank's side of a solve: when to ask the coordinator for slots, and when it is done. It knows nothing of MPI,
/// threads or clocks.
///
///     working --request--> waiting --grant--> fetching --starts--> working
///     working --its workers have ended, and nothing is left to report--> finished
///
/// A grant without warm starts leads straight back to working.
class Client {
 public:
  enum class State { working, waiting, fetching, finished };

  /// How this rank's workers stand.
  struct Status {
    double seconds = 0;  ///< since the start
    Index finished = 0;  ///< in all
    Index queued = 0;
    bool ended = false;     ///< all have returned
    bool troubled = false;  ///< by a failure or a stop request
  };

  /// `batch` is how many targets its workers take at once.
  Client(Index batch, bool has_starts) : batch_(batch), has_starts_(has_starts) {}

  [[nodiscard]] State state() const { return state_; }
  /// What the coordinator last said.
  [[nodiscard]] Grant::Outlook outlook() const { return outlook_; }
  /// With a shorter queue, it would ask for more.
  [[nodiscard]] Index low_water() const;

  /// The request to send now, if any.
  std::optional<Request> update(const Status& status);
  void on_grant(const Grant& grant);
  void on_starts() { state_ = State::working; }

 private:
  [[nodiscard]] Index work_for(double seconds) const;

  Index batch_;
  bool has_starts_;
  State state_ = State::working;
  Grant::Outlook outlook_ = Grant::Outlook::more;
  Status status_;
  Status reported_;  // at the last request
};

}  // namespace ensc
