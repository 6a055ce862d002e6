#pragma once

#include <cstdint>

#include "base/memory_need.hpp"
#include "base/range.hpp"
#include "ensc/types.hpp"

namespace ensc {

struct GenerateOptions {
  /// `motion` gives trajectories of points on rigid bodies seen by an affine camera: two features per frame.
  enum class Kind { linear, affine, motion };
  Kind kind = Kind::linear;
  Index subspaces = 5;
  Index dimension = 5;  ///< of each subspace; motions have 3
  Index features = 30;
  Index size = 1000;    ///< points per subspace
  double noise = 0.05;  ///< its typical length, where points lie about 1 from their subspace's centre
  std::uint64_t seed = 0;

  [[nodiscard]] Index points() const { return subspaces * size; }
};

void validate(const GenerateOptions& options);

struct Generated {
  Matrix points;
  std::vector<Id> labels;
};

/// For a rank that generates so many rows.
inline MemoryNeed generating_need(const GenerateOptions& options, Index rows) {
  constexpr Index basis_copies = 4;
  return {0, kDoubleBytes * real(rows + basis_copies * options.dimension) * real(options.features + 1)};
}

/// Some rows of a random union of subspaces. A row depends only on the options and its number.
Generated generate(const GenerateOptions& options, Range rows);

}  // namespace ensc
