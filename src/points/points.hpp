#pragma once

#include "data/dictionary.hpp"
#include "ensc/results.hpp"

namespace ensc {

/// The points of a job: preprocessed, and at unit length.
struct Points : Dictionary {
  Preprocessing preprocessing;
  /// Names the steps that changed the points and that no option shows, since saved solutions depend on them too.
  std::string variant{};
};

/// Collective. Fits the preprocessing that `options` asks for. The identity is that of the source itself.
Points load_points(const Communicator& comm, const PointSource& source, const SolveOptions& options,
                   MemoryNeed other_need);

/// Collective. Applies preprocessing that was fitted to other points.
Points load_points(const Communicator& comm, const PointSource& source, const Preprocessing& preprocessing,
                   MemoryNeed other_need, bool is_searched = false);

/// How many axes `reduce` keeps, or 0 if it leaves the features as they are.
inline Index reduced_width(Index reduce, Index points, Index features) {
  return reduce < features ? std::min(reduce, points) : 0;
}

/// The dimension that load_points() will give.
Index dimension_after(const PointSource& source, const SolveOptions& options);

/// The nonzero atoms that are nobody's copy, in an order that keeps similar directions together. An atom's place in
/// it is its slot. Solving and the graph go by slots, which keeps both local.
struct Slots {
  SharedArray<Id> memory;
  std::span<const Id> ids;
};

/// Collective. Without `same_as`, all nonzero atoms get a slot. Without `by_direction`, they stay in input order.
Slots assign_slots(const Communicator& comm, const Atoms& atoms, const Id* same_as, bool by_direction);

}  // namespace ensc
