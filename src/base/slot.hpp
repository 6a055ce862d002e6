#pragma once

#include "ensc/types.hpp"

namespace ensc {

/// A point's place in the order of solving, which keeps similar directions together. Another build may choose
/// another order, so a slot is never saved, and never stands in for a point's number.
enum class Slot : Id { none = -1 };

/// For an array that goes by slot.
constexpr Id place(Slot slot) { return static_cast<Id>(slot); }
constexpr Slot slot_at(Index place) { return static_cast<Slot>(place); }

}  // namespace ensc
