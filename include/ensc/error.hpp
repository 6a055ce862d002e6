#pragma once

#include <stdexcept>
#include <string>

namespace ensc {

/// Why a job ended early. The values are the program's exit statuses.
enum class Failure { running = 1, bad_input = 2, stopped = 75 };

/// Thrown by collective calls on every rank alike, so the caller may go on using its communicator.
/// Any other exception reached one rank only: the caller should abort the job.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  [[nodiscard]] Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

}  // namespace ensc
