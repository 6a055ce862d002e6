#pragma once

#include "base/team.hpp"
#include "ensc/types.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// The products of all atoms with each other, where that pays. Otherwise it is empty.
class GramTable {
 public:
  GramTable() = default;
  /// Collective.
  GramTable(const Atoms& atoms, Team& team);

  [[nodiscard]] bool empty() const { return !products_; }
  [[nodiscard]] const double* row(Id atom) const { return products_.get() + atom * count_; }

 private:
  void fill_densely(const Atoms& atoms, Team& team);
  void fill_sparsely(const Atoms& atoms, Team& team);

  Index count_ = 0;
  SharedArray<double> products_;
};

}  // namespace ensc
