#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Scores of queries against packed tiles of atoms. The comparison with the threshold happens in registers: storing
// the scores of a library product and scanning them would cost as much as the product when vectors are short.
namespace ensc::kernels {

constexpr std::int64_t kTileAtoms = 64;
constexpr std::int64_t kMostFloats = 16;
/// A score may stop early, at one of this many depths. Depth kDepths reads all the codes.
constexpr int kDepths = 3;

/// The layout of a tile. A vector has `floats` float coordinates, then groups of four int8 codes: quads.
/// A tile holds rows of one 4-byte cell per atom: the facts below, then the floats, then the codes plus 128.
/// An atom's floats and facts are in units of its quantisation step. Without codes, steps are 1 and there are
/// no facts.
struct TileShape {
  /// Row `tails + depth` is the length of the codes past that depth.
  enum Fact { step, error, length, tails, most_facts = tails + kDepths };
  std::int64_t floats = 0;
  std::array<std::int64_t, kDepths + 1> quads{};  ///< up to each depth

  [[nodiscard]] bool has_codes() const { return quads[kDepths] > 0; }
  [[nodiscard]] std::int64_t first_float() const { return has_codes() ? most_facts : 0; }
  [[nodiscard]] std::int64_t first_quad() const { return first_float() + floats; }
  [[nodiscard]] std::int64_t cells() const { return (first_quad() + quads[kDepths]) * kTileAtoms; }
};

/// One query, in units of its own quantisation step. An atom is a hit when its bound, step * (|score| + margin),
/// exceeds the threshold. The margin sums the atom's facts times these weights.
struct Probe {
  const std::int8_t* codes = nullptr;
  const std::int32_t* offsets = nullptr;  ///< from cancel_offsets()
  float threshold = 0;
  float skip_threshold = 0;  ///< a tile that cannot pass this need not be scored; at least `threshold`
  float error_weight = 0;
  float length_weight = 0;
  std::array<float, kDepths> tail_weights{};
  std::array<float, kMostFloats> floats{};
  float* peaks = nullptr;             ///< by tile: takes the largest bound, if there are codes and all are read
  float* bounds = nullptr;            ///< the hits' bounds
  std::int32_t* positions = nullptr;  ///< the hits' places
  std::int64_t hit_count = 0;
  std::int64_t hit_limit = 0;  ///< both arrays have room for 2 * kTileAtoms more than this
};

/// A tile being scored, and the part of the next one that has yet to be fetched into cache.
struct Tile {
  const float* cells;
  const TileShape& shape;
  std::int32_t first_position;
  const float* ahead;
  const float* ahead_end;
};

/// Appends each probe's hits, and returns whether any probe is now past its limit. At full depth the margin is that
/// of `error` and `length`. Otherwise it is that of the tail alone.
bool scan_tile(Tile& tile, int depth, std::span<Probe* const> probes);

/// Copies to `kept` the probes for which a bound at this depth, with the whole margin, passes `skip_threshold`.
/// Returns their number.
std::int64_t prefilter_tile(Tile& tile, int depth, std::span<Probe* const> probes, Probe** kept);

struct Cutoff {
  float level;
  std::int64_t above;  ///< how many values exceed it
};
struct Counts {
  std::int64_t least;
  std::int64_t most;
};
/// A level that the wanted number of values exceed. If there is none, it is the value that ties, and fewer do. More
/// than that number must be given, all above `floor`.
Cutoff find_cutoff(std::span<const float> values, float floor, Counts wanted);

/// Raises a probe's threshold until about `wanted` hits remain: at most an eighth more, and fewer only at ties.
void raise_threshold(Probe& probe, std::int64_t wanted);

}  // namespace ensc::kernels
