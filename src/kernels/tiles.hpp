#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Scores of queries against packed tiles of atoms. The comparison with the threshold happens in registers: storing
// the scores of a library product and scanning them would cost as much as the product when vectors are short.
namespace ensc::kernels {

constexpr std::int64_t kTileAtoms = 64;
constexpr std::int64_t kMostLead = 16;

/// The layout of a tile. A vector has `lead` float coordinates, then `quads` groups of four int8 codes.
/// A tile holds rows of one 4-byte cell per atom: the facts below, then the lead, then the codes plus 128.
/// An atom's lead and facts are in units of its quantisation step. Without codes, steps are 1 and facts are not
/// read.

struct TileShape {
  enum Fact { per_step, error, length, tail, facts };
  std::int64_t lead = 0;
  std::int64_t quads = 0;
  std::int64_t prefix_quads = 0;  ///< what sift_tile() reads; `tail` is the length of the remaining codes

  [[nodiscard]] std::int64_t cells() const { return (facts + lead + quads) * kTileAtoms; }
};

/// One query, in units of its own quantisation step. It hits an atom when
/// |score| + error_weight * error + length_weight * length > threshold * per_step.
struct Probe {
  const std::int8_t* codes = nullptr;
  std::int32_t code_offset = 0;  ///< -128 times the sum of the codes, which cancels the atoms' offset
  std::int32_t prefix_offset = 0;
  float threshold = 0;
  float error_weight = 0;
  float length_weight = 0;
  float tail_weight = 0;  ///< times `tail`, stands in for the codes that sift_tile() skips
  std::array<float, kMostLead> lead{};
  float* bounds = nullptr;            ///< of the hits: the left side above, over per_step
  std::int32_t* positions = nullptr;  ///< of the hits
  std::int64_t hit_count = 0;
  std::int64_t hit_limit = 0;  ///< both arrays have room for 2 * kTileAtoms more than this
};

/// A tile being scored, and the part of the next one that has yet to be fetched into cache.
struct Tile {
  const float* cells;
  TileShape shape;
  std::int32_t first_position;
  const float* ahead;
  const float* ahead_end;
};

/// The largest code that a query may use. Without VNNI, pairs of products saturate at 16 bits.
int largest_query_code();

/// Appends each probe's hits. Returns whether any probe is now past its limit.
bool scan_tile(Tile& tile, std::span<Probe*> probes);

/// Moves the probes that may hit the tile, going by the prefix, to the front, and returns their number.
std::size_t sift_tile(Tile& tile, std::span<Probe*> probes);

/// Sixteen double cones, as rows of one float per cone: the facts below, then the coordinates of the unit axes.
struct Cones {
  static constexpr std::int64_t kCount = 16;
  enum Fact { cosine, sine, longest, facts };
  static std::int64_t cells(std::int64_t dimension) { return (facts + dimension) * kCount; }
};

/// Bit i is set unless every atom a of cone i surely has |a . direction| <= threshold. `direction` has unit length.
std::uint32_t cones_met(const float* cones, std::span<const float> direction, float threshold);

/// Raises a probe's threshold until about `wanted` hits remain: at most an eighth more, and fewer only at ties.
void raise_threshold(Probe& probe, std::int64_t wanted);

}  // namespace ensc::kernels
