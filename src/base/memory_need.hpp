#pragma once

#include "ensc/types.hpp"

namespace ensc {

/// What a part of a job will allocate, in bytes. Each formula stands beside the code that allocates. A job adds up
/// its parts, and checks the sum before the work.
struct MemoryNeed {
  double shared = 0;  ///< once per node
  double per_rank = 0;

  MemoryNeed& operator+=(MemoryNeed more) {
    shared += more.shared;
    per_rank += more.per_rank;
    return *this;
  }
  friend MemoryNeed operator+(MemoryNeed one, MemoryNeed other) { return one += other; }
  [[nodiscard]] double per_node(int ranks) const { return shared + per_rank * ranks; }
};

/// Formulas take counts as reals, so that no product overflows.
constexpr double real(Index count) { return static_cast<double>(count); }
constexpr double kDoubleBytes = sizeof(double);
constexpr double kEntryBytes = sizeof(double) + sizeof(Id);

}  // namespace ensc
