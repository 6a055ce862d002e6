#pragma once

#include "base/memory_need.hpp"
#include "base/team.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

struct Census {
  /// For each atom, the first distinct one within 1e-6 of it, up to sign: usually itself. A zero atom is its own.
  SharedArray<Id> same_as;
  Index distinct = 0;
  Index copies = 0;
  Index zeros = 0;

  [[nodiscard]] std::string describe() const {
    return fmt::format("{} distinct points, {} copies, {} zero points", distinct, copies, zeros);
  }
};

/// Keys, buckets and slots.
inline MemoryNeed census_need(Index points) { return {60 * real(points), 0}; }

/// Finds the copies among unit-length atoms. Collective, in time linear in their number.
Census take_census(const Communicator& comm, const Atoms& atoms);

}  // namespace ensc
