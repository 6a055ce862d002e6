#pragma once

#include "kernels/tiles.hpp"

// Rounds vectors to the int8 codes that tiles and probes hold.
namespace ensc::kernels {

/// Without VNNI, products add up in two 16-bit halves for this many quads: one half takes the first two codes of
/// each quad, and the other the last two. The codes of a half are kept short enough that no sum overflows.
constexpr std::int64_t kRunQuads = 8;

enum class Side { atom, query };

/// The lengths are in steps.
struct Rounded {
  double step = 1;
  double error = 0;                     ///< |vector - codes|
  double length = 0;                    ///< |codes|
  std::array<double, kDepths> tails{};  ///< |codes past each depth|
};

/// Rounds `values` to the finest codes that scan_tile() can multiply, with a step of at least `least_step`.
/// `codes` takes all the shape's quads.
Rounded round_to_codes(std::span<const double> values, double least_step, const TileShape& shape, Side side,
                       std::int8_t* codes);

/// Fills one entry per quad with what cancels the atoms' offset of 128 in a query's sum up to there.
void cancel_offsets(std::span<const std::int8_t> codes, std::int32_t* offsets);

}  // namespace ensc::kernels
