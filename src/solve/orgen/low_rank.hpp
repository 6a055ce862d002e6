#pragma once

#include "base/team.hpp"
#include "kernels/products.hpp"
#include "solve/orgen/tuning.hpp"

namespace ensc {

/// The atoms' coordinates along a few principal axes, for data such as spectra where little else is left.
/// The ridge then outweighs the rest, so a solver can factor this part alone and iterate on the remainder.
class LowRankPart {
 public:
  LowRankPart() = default;
  /// Collective. Keeps nothing if the data is of another kind.
  LowRankPart(const Atoms& atoms, Team& team);

  /// Whether the iteration is likely to converge quickly on a support of this size.
  [[nodiscard]] bool suffices(Index support, double ridge) const {
    return coordinates_ && support > tuning::kLeastLowRankSupport &&
           static_cast<double>(support) * next_energy_ < tuning::kLowRankRest * ridge;
  }

  /// As rows.
  [[nodiscard]] Matrix of(std::span<const Id> ids) const;
  [[nodiscard]] Vector of(const Vector& vector) const;

 private:
  Index dimension_ = 0;
  double next_energy_ = 0;  // the mean square along the strongest axis left out
  SharedArray<double> axes_;
  SharedArray<double> coordinates_;
};

}  // namespace ensc
