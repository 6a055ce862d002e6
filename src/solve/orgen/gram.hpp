#pragma once

#include <optional>

#include "kernels/short_rows.hpp"
#include "solve/orgen/shortlist.hpp"
#include "solve/search/gram_table.hpp"

namespace ensc {

struct Target {
  Vector vector;
  double length = 0;
  Id atom = -1;  ///< if it is one
};

/// The products of an active set's atoms with each other and with one target. At full precision, each depends on
/// its two vectors alone.
class GramMatrix {
 public:
  /// In coarse products, the longest vector takes this many steps of a 16-bit integer.
  static constexpr double kCoarseSteps = 32700;

  struct Of {
    const Atoms& atoms;
    const Atoms& coarse_atoms;
    const GramTable& table;
    const Target& target;
    double ridge;  ///< added to the diagonal
  };

  /// Whether coarse products are enough quicker to be worth their error.
  static bool has_coarse(const Atoms& atoms, const GramTable& table);

  /// Forgets all products, and takes up another target.
  void start(const Of& of);
  /// Computes the products of `ids`, but for any at their start that the last call had in the same places.
  void compute(std::span<const Id> ids, Precision precision);

  [[nodiscard]] Index size() const { return std::ssize(ids_); }
  /// Whether compute() would keep its products at this precision.
  [[nodiscard]] bool has(Precision precision) const { return precision_ == precision_for(precision); }
  [[nodiscard]] kernels::Block<const double> hessian() const { return products_.part(0, 0, size(), size()); }
  [[nodiscard]] Eigen::Map<const Vector> correlations() const { return {products_.row(size()), size()}; }

 private:
  /// Short atoms have exact products at no extra cost.
  [[nodiscard]] Precision precision_for(Precision wanted) const {
    return of_->atoms.is_short ? Precision::full : wanted;
  }
  void look_up(std::span<const Id> ids, Index known);
  void multiply(std::span<const Id> ids, Index known);
  void multiply_sparsely(std::span<const Id> ids, Index known);
  void multiply_coarsely(std::span<const Id> ids, Index known);
  void multiply_short(std::span<const Id> ids, Index known);

  std::optional<Of> of_;
  std::vector<Id> ids_;
  Precision precision_ = Precision::full;
  kernels::Block<double> products_;  // with the target's in the row after the atoms'
  std::vector<double> diagonal_;
  Scratch<double> product_memory_;
  Scratch<double> rows_;
  ShortRows short_rows_;
  /// For sparse atoms: the values of each feature, side by side.
  struct Cell {
    Id place;
    double value;
  };
  std::vector<Cell> cells_;
  std::vector<Id> features_in_use_;
  std::vector<Range> cells_of_;  // by feature; all empty between calls
};

}  // namespace ensc
