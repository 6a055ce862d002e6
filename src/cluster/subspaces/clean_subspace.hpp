#pragma once

#include <optional>

#include "ensc/types.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// A subspace whose points leave it only by noise, which is alike in all other directions.
struct CleanSubspace {
  Matrix basis;      ///< orthonormal rows
  double reach = 0;  ///< points within this distance belong to it

  /// Of unit-length rows.
  [[nodiscard]] Vector distances(const Matrix& rows) const;
};

/// The smallest clean subspace that holds most of the `members`, if there is one. All the data has `span`
/// dimensions.
std::optional<CleanSubspace> fit_clean_subspace(const Atoms& atoms, std::span<const Id> members, Index span);

}  // namespace ensc
