#include "kernels/codes.hpp"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/codes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int32_t;
using std::int64_t;

/// Returns the length of the rounding error.
HWY_INLINE double round_scaled(std::span<const double> values, double scale, std::int8_t* HWY_RESTRICT codes) {
  constexpr auto d = kTag<double>;
  constexpr double shifter = 0x1.8p52;  // adding it leaves the nearest whole number in the low bits
  const int64_t count = std::ssize(values);
  const double* HWY_RESTRICT from = values.data();
  for (int64_t k = 0; k < count; ++k)
    codes[k] = static_cast<std::int8_t>(std::bit_cast<int64_t>(from[k] * scale + shifter));
  auto squares = hn::Zero(d);
  for (int64_t k = 0; k < count; k += kLanes<double>) {
    const auto exact = hn::Mul(load_first(from + k, std::min(kLanes<double>, count - k)), hn::Set(d, scale));
    const auto error = hn::Sub(exact, hn::Round(exact));
    squares = hn::MulAdd(error, error, squares);
  }
  return std::sqrt(sum_lanes<double>(squares));
}

/// The greatest length among the halves of all runs.
HWY_INLINE double longest_half(const std::int8_t* codes, int64_t quads) {
  int32_t most = 0;
  for (int64_t first = 0; first < quads; first += kRunQuads) {
    int32_t low = 0;
    int32_t high = 0;
    for (int64_t k = 4 * first; k < 4 * std::min(first + kRunQuads, quads); k += 4) {
      low += codes[k] * codes[k] + codes[k + 1] * codes[k + 1];
      high += codes[k + 2] * codes[k + 2] + codes[k + 3] * codes[k + 3];
    }
    most = std::max({most, low, high});
  }
  return std::sqrt(most);
}

bool sums_in_halves() { return kMayHaveVnni && !instruction_set().vnni; }

Rounded round_to_codes(std::span<const double> values, double least_step, const TileShape& shape, Side side,
                       std::int8_t* codes) {
  const int64_t quads = shape.quads[kDepths];
  // A pair of products must fit 16 bits without VNNI, and any sum must fit 32.
  const int64_t largest =
      side == Side::atom ? 127 : std::min<int64_t>(sums_in_halves() ? 63 : 127, (1 << 21) / quads);
  Rounded rounded{std::max(largest_magnitude(values) / static_cast<double>(largest), least_step)};
  std::fill(codes + values.size(), codes + 4 * quads, 0);
  rounded.error = round_scaled(values, 1 / rounded.step, codes);
  if (sums_in_halves() || side == Side::atom) {  // ranks that share tiles may differ in instruction set
    // 256 * 127 < 2^15, and rounding changes the length of a half by at most 2.
    const double limit = side == Side::atom ? 256 : 127;
    if (const double longest = longest_half(codes, quads); longest > limit) {
      rounded.step *= (longest + 2) / (limit - 2);
      rounded.error = round_scaled(values, 1 / rounded.step, codes);
    }
  }
  int64_t squares = 0;
  for (int depth = kDepths; depth >= 0; --depth) {
    for (int64_t k = depth == 0 ? 0 : 4 * shape.quads[depth - 1]; k < 4 * shape.quads[depth]; ++k)
      squares += static_cast<int32_t>(codes[k] * codes[k]);
    (depth == 0 ? rounded.length : rounded.tails[depth - 1]) = std::sqrt(static_cast<double>(squares));
  }
  return rounded;
}

void cancel_offsets(std::span<const std::int8_t> codes, int32_t* HWY_RESTRICT offsets) {
  const bool halves = sums_in_halves();
  int32_t low = 0;
  int32_t high = 0;
  for (int64_t quad = 0; quad < std::ssize(codes) / 4; ++quad) {
    if (halves && quad % kRunQuads == 0) low = high = 0;
    low -= 128 * (codes[4 * quad] + codes[4 * quad + 1]);
    high -= 128 * (codes[4 * quad + 2] + codes[4 * quad + 3]);
    offsets[quad] = halves ? (low & 0xFFFF) | high << 16 : low + high;
  }
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(round_to_codes);
HWY_EXPORT(cancel_offsets);

Rounded round_to_codes(std::span<const double> values, double least_step, const TileShape& shape, Side side,
                       std::int8_t* codes) {
  return ENSC_DISPATCH(round_to_codes)(values, least_step, shape, side, codes);
}

void cancel_offsets(std::span<const std::int8_t> codes, std::int32_t* offsets) {
  ENSC_DISPATCH(cancel_offsets)(codes, offsets);
}

}  // namespace ensc::kernels
#endif
