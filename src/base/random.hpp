#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace ensc {

/// Scrambles 64 bits one to one (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// A stream that depends only on its seed and key. Keying by a global index makes a result independent of who
/// computes it. The standard distributions are avoided because they differ between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t key = 0) : state_(scramble(scramble(seed + kStep) + key)) {}

  std::uint64_t bits() { return scramble(state_ += kStep); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  /// In [-1, 1).
  double centred() { return 2 * uniform() - 1; }
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(bits() % count); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

}  // namespace ensc
