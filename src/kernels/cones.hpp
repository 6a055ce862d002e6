#pragma once

#include <array>
#include <cstdint>

namespace ensc::kernels {

/// Sixteen double cones, as rows of one float per cone: the cosine and sine of the half-angle, then the coordinates
/// of the unit axis.
struct Cones {
  static constexpr std::int64_t kCount = 16;
  enum Fact { cosine, sine, facts };
  static std::int64_t cells(std::int64_t dimension) { return (facts + dimension) * kCount; }
};

using ConePairs = std::array<std::uint16_t, Cones::kCount>;

/// Bit j of entry i is set unless cone i of `ones` surely misses cone j of `others`, which must be aligned.
ConePairs cones_met(const float* ones, const float* others, std::int64_t dimension);

}  // namespace ensc::kernels
