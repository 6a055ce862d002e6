#pragma once

#include "base/slot.hpp"
#include "base/team.hpp"
#include "kernels/atoms.hpp"
#include "parallel/partition.hpp"

namespace ensc {

enum class SlotOrder {
  input,
  direction,  ///< alike atoms are neighbours
  content     ///< the same, and whatever the order of the input
};

/// Gives a slot to each nonzero atom that is nobody's copy. Solving and the graph go by slots, which keeps both
/// local. Calls that take or give a rank's share are collective.
class Slots {
 public:
  /// Collective. Without `same_as`, no atom is a copy.
  Slots(const Communicator& comm, const Atoms& atoms, SharedArray<Id> same_as = {},
        SlotOrder order = SlotOrder::direction);

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const Atoms& atoms() const { return atoms_; }
  /// How many points there are, with or without a slot.
  [[nodiscard]] Index count() const { return atoms_.count; }
  /// The point in each slot.
  [[nodiscard]] std::span<const Id> ids() const { return {ids_.get(), ids_.get() + partition_.rows()}; }
  /// A point's first copy, usually itself.
  [[nodiscard]] Id same_as(Id point) const { return same_as_ ? same_as_[point] : point; }
  /// The slot that stands for a point. A zero point has none.
  [[nodiscard]] Slot slot_of(Index point) const { return slot_of_[point]; }
  /// How many points each slot stands for.
  [[nodiscard]] std::span<const Id> multiplicities() const { return {multiplicities_.get(), ids().size()}; }
  /// Which rank owns which slots.
  [[nodiscard]] const Partition& partition() const { return partition_; }

  /// For all points, from a value for each slot. Zero points get `none`.
  template <class T>
  [[nodiscard]] std::vector<T> by_point(const std::vector<T>& by_slot, T none) const {
    std::vector<T> values(count());
    for (Index point = 0; point < count(); ++point)
      values[point] = slot_of(point) == Slot::none ? none : by_slot[place(slot_of(point))];
    return values;
  }
  /// From this rank's rows of a square matrix over the slots. Copies get empty rows.
  [[nodiscard]] SparseRows in_input_order(const SparseRows& by_slot) const;
  /// Copies get the row of the point that stands for them.
  [[nodiscard]] Matrix in_input_order(const Matrix& by_slot) const;

 private:
  const Communicator& comm_;
  Atoms atoms_;
  SharedArray<Id> same_as_;
  Partition partition_;
  SharedArray<Id> ids_;
  SharedArray<Slot> slot_of_;
  SharedArray<Id> multiplicities_;
};

}  // namespace ensc
