#pragma once

#include "comm/partition.hpp"
#include "core/bit_set.hpp"
#include "graph/graph.hpp"
#include "job/job.hpp"
#include "points/points.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// The points of a self-expression job, and the moves between their slots and their input order.
class PointSet {
 public:
  /// Refuses points that are all zero.
  PointSet(Job& job, Points points, const PointSource& source);

  /// The same points, of which `same_as` makes more into copies.
  PointSet(PointSet whole, SharedArray<Id> same_as);

  /// Names a feature that swamps the others, if one does. It explains many failures.
  [[nodiscard]] const std::string& swamping() const { return swamping_; }
  /// See Workload::variant.
  [[nodiscard]] const std::string& variant() const { return points_.variant; }
  [[nodiscard]] Index copies() const { return copies_; }

  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] const Atoms& atoms() const { return points_.atoms; }
  [[nodiscard]] Index count() const { return points_.atoms.count; }
  /// The distinct nonzero points, by slot.
  [[nodiscard]] std::span<const Id> ids() const { return slots_.ids; }
  /// The slot that stands for a point, or -1 for a zero point.
  [[nodiscard]] Id slot_of(Index point) const { return slot_of_[point]; }
  /// How many points each slot stands for.
  [[nodiscard]] std::span<const Id> multiplicities() const { return {multiplicities_.get(), ids().size()}; }
  /// Of the slots.
  [[nodiscard]] const Partition& partition() const { return partition_; }

  /// The rows of an earlier result that belong to this rank's slots.
  [[nodiscard]] std::vector<Solution> by_slot(const Coefficients& coefficients) const;
  /// The graph over the slots: the sum of those of the solves.
  [[nodiscard]] Graph graph_of(std::span<const std::vector<Solution>* const> solves, Affinity affinity,
                               double last_weight) const;

  /// For all points, from a value for each slot. Zero points get `none`.
  template <class T>
  [[nodiscard]] std::vector<T> by_point(const std::vector<T>& by_slot, T none) const {
    std::vector<T> values(count());
    for (Index point = 0; point < count(); ++point)
      values[point] = slot_of(point) < 0 ? none : by_slot[slot_of(point)];
    return values;
  }

  [[nodiscard]] Coefficients in_input_order(std::vector<Solution> solutions, const Model& model,
                                            Search search) const;
  /// A square matrix over the slots. Copies get empty rows.
  [[nodiscard]] SparseRows in_input_order(const SparseRows& by_slot) const;
  /// Copies get the row of the point that stands for them.
  [[nodiscard]] Matrix in_input_order(const Matrix& by_slot) const;

 private:
  void fill_slots();

  const Communicator& comm_;
  Points points_;
  std::string swamping_;
  Index copies_ = 0;
  SharedArray<Id> same_as_;
  Slots slots_;
  Partition partition_;
  SharedArray<Id> slot_of_;
  SharedArray<Id> multiplicities_;
};

}  // namespace ensc
