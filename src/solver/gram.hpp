#pragma once

#include "core/team.hpp"
#include "kernels/products.hpp"

namespace ensc {

/// Products of atoms with each other. A small dictionary of long atoms has them all computed once.
class GramSource {
 public:
  /// Collective.
  GramSource(const Atoms& atoms, Team& team);

  static double bytes(Index atoms, Index dimension);

  /// Whether 16-bit products are enough quicker to be worth a rough answer.
  [[nodiscard]] bool has_rough() const { return !table_ && atoms_.dimension >= 32; }

  /// The atoms' products with each other, above one more row of their products with the target. Valid until this
  /// thread's next call. Unless rough, each entry depends on its two vectors alone.
  [[nodiscard]] kernels::Block<double> products(std::span<const Id> ids, const Vector& target, bool rough) const;

 private:
  Atoms atoms_;
  SharedArray<double> table_;
};

}  // namespace ensc
