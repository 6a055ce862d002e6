#pragma once

#include "core/team.hpp"
#include "kernels/products.hpp"

namespace ensc {

/// The atoms' coordinates along a few principal axes, for data such as spectra where little else is left.
/// The ridge then outweighs the rest, so a solver can factor these heads alone and iterate on the remainder.
class Heads {
 public:
  static constexpr Index kAxes = 16;

  /// Collective. Keeps nothing if the data is of another kind.
  Heads(const Atoms& atoms, Team& team);

  [[nodiscard]] bool exist() const { return heads_ != nullptr; }
  /// Whether the iteration is likely to converge quickly on a support of this size.
  [[nodiscard]] bool suffice(Index support, double ridge) const {
    return exist() && static_cast<double>(support) * next_energy_ < 0.2 * ridge;
  }

  /// As rows.
  [[nodiscard]] Matrix of(std::span<const Id> ids) const;
  [[nodiscard]] Vector of(const Vector& vector) const;

 private:
  Index dimension_;
  double next_energy_ = 0;  // the mean square along the strongest axis left out
  SharedArray<double> axes_;
  SharedArray<double> heads_;
};

}  // namespace ensc
