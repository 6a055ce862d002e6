#pragma once

#include "solver/heads.hpp"

namespace ensc {

struct Target {
  Vector vector;
  double length = 0;
  Id atom = -1;  ///< if it is one
};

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
  ///
  /// If that call's ids were the first `known` of these, for the same target and precision, their products with
  /// each other are not computed again. The diagonal may be changed in between.
  [[nodiscard]] kernels::Block<double> products(std::span<const Id> ids, const Target& target, bool rough,
                                                Index known = 0) const;

  [[nodiscard]] const Heads& heads() const { return heads_; }

 private:
  Atoms atoms_;
  Heads heads_;
  SharedArray<double> table_;
};

}  // namespace ensc
