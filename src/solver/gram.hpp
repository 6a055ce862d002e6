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

  /// Whether float32 products are enough quicker to be worth a rough answer.
  [[nodiscard]] bool has_rough() const { return !table_ && atoms_.dimension >= 32; }

  /// Unless rough, each entry depends on its two atoms alone.
  void fill(std::span<const Id> ids, bool rough, kernels::Block<double> out) const;

 private:
  Atoms atoms_;
  SharedArray<double> table_;
};

}  // namespace ensc
