#pragma once

#include "solve/orgen/pursuit.hpp"

namespace ensc {

/// Orthogonal matching pursuit: adds the atom with the largest product with the residual, and refits by least
/// squares, until the model's `nonzeros` or a residual of 1e-6 of the target. Every choice is certain.
/// Its gamma is 0, and its violation is the largest product of a chosen atom with the residual.
class MatchingPursuit final : public Pursuit {
 public:
  using Pursuit::Pursuit;
  bool advance(Workspace& workspace) override;

 private:
  void begin(Workspace& workspace) override;
  bool add(Id atom);
  void finish();

  std::vector<Vector> basis_;    // orthonormal, by Gram-Schmidt on the chosen atoms
  std::vector<Vector> weights_;  // each chosen atom, in that basis
};

}  // namespace ensc
