#include "points/held/slots.hpp"

#include "parallel/distribute.hpp"
#include "parallel/node_team.hpp"
#include "parallel/row_router.hpp"
#include "points/held/order.hpp"

namespace ensc {

Slots::Slots(const Communicator& comm, const Atoms& atoms, SharedArray<Id> same_as, SlotOrder order)
    : comm_(comm), atoms_(atoms), same_as_(std::move(same_as)), partition_(comm, 0) {
  const auto has_slot = [&](Id point) { return atoms.scales[point] != 0 && this->same_as(point) == point; };
  Index slots = 0;
  for (Id point = 0; point < count(); ++point) slots += has_slot(point) ? 1 : 0;
  partition_ = Partition(comm, slots);
  NodeTeam team(comm);
  ids_ = team.allocate<Id>(slots);
  team.once([&] {
    for (Id point = 0, next = 0; point < count(); ++point) {
      if (has_slot(point)) ids_[next++] = point;
    }
  });
  if (order == SlotOrder::content) order_by_content(atoms, {ids_.get(), ids_.get() + slots}, team);
  if (order != SlotOrder::input) order_by_direction(atoms, {ids_.get(), ids_.get() + slots}, team);
  slot_of_ = team.allocate<Slot>(count());
  multiplicities_ = team.allocate<Id>(slots);
  team.once([&] {
    std::fill_n(slot_of_.get(), count(), Slot::none);
    for (Index i = 0; i < slots; ++i) slot_of_[ids_[i]] = slot_at(i);
    for (Id point = 0; point < count(); ++point) {
      slot_of_[point] = slot_of_[this->same_as(point)];
      if (slot_of_[point] != Slot::none) ++multiplicities_[place(slot_of_[point])];
    }
  });
}

SparseRows Slots::in_input_order(const SparseRows& by_slot) const {
  return distribute(comm_, Partition(comm_, count()), [&](auto emit) {
    for_each_entry(by_slot, partition_.mine().begin,
                   [&](Index row, Index column, double value) { emit(ids()[row], ids()[column], value); });
  });
}

Matrix Slots::in_input_order(const Matrix& by_slot) const {
  const Partition by_input(comm_, count());
  const Range mine = partition_.mine();
  Matrix rows = Matrix::Zero(by_input.mine().size(), by_slot.cols());
  RowRouter router(comm_, by_input);
  for (Index point = 0; point < count(); ++point) {
    if (!mine.contains(place(slot_of(point)))) continue;
    const auto row = by_slot.row(place(slot_of(point)) - mine.begin);
    router.send(
        point, [&](Index local) { rows.row(local) = row; },
        [&](Bytes& bytes) { put(bytes, std::vector(row.begin(), row.end())); });
  }
  router.deliver([&](Index local, ByteReader& reader) {
    std::ranges::copy(reader.take_vector<double>(), rows.row(local).data());
  });
  return rows;
}

}  // namespace ensc
