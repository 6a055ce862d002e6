#pragma once

#include "comm/communicator.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// What the theory says of one point. Its oracle point delta is taken over the other points of its own class.
struct Guarantee {
  double oracle_cosine =
      NAN;                   ///< lambda / |delta|: the cosine of the oracle region's half-angle; NaN if not checked
  double own_coherence = 0;  ///< kappa: the largest cosine between delta and another point of the class
  double other_coherence = 0;  ///< the largest with a point of another class
  bool lemma_holds = false;    ///< no point of another class lies in the oracle region (Lemma 3.1)
  bool theorem_holds = false;  ///< the sufficient condition of Theorem 3.3

  [[nodiscard]] bool checked() const { return !std::isnan(oracle_cosine); }
};

/// Collective. Checks each unit-length atom that has a class and a gamma, for 0 < lambda <= 1.
std::vector<Guarantee> check_theory(const Communicator& comm, const Atoms& atoms, std::span<const Id> classes,
                                    std::span<const double> gammas, double lambda);

}  // namespace ensc
