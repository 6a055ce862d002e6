#include "kernels/tiles.hpp"

#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tiles.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int32_t;
using std::int64_t;
using Ints = Vec<int32_t>;

constexpr int kStripVectors = kHas32Registers ? 4 : 2;
constexpr int kStripProbes = kHas32Registers ? 6 : 4;

/// Adds to each lane the product of its four unsigned atom bytes and four signed query bytes.
HWY_INLINE Ints add_quad(Ints sums, Ints atoms, Ints query) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // GCC 12 copies the accumulator around the intrinsic, which halves the speed.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(atoms.raw), "v"(query.raw));
  return sums;
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3
  return hn::Add(sums, Ints{_mm512_madd_epi16(_mm512_maddubs_epi16(atoms.raw, query.raw), _mm512_set1_epi16(1))});
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  // With intrinsics, GCC 12 starts all the products first, and spills the accumulators.
  __m256i pairs;
  asm("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
      : "+x"(sums.raw), "=&x"(pairs)
      : "x"(atoms.raw), "x"(query.raw), "x"(_mm256_set1_epi16(1)));
  return sums;
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const auto atom = hn::And(hn::ShiftRightSame(atoms, shift), hn::Set(kTag<int32_t>, 255));
    sums = hn::Add(sums, hn::Mul(atom, hn::ShiftRight<24>(hn::ShiftLeftSame(query, 24 - shift))));
  }
  return sums;
#endif
}

int largest_query_code() { return HWY_ARCH_X86 && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2) ? 63 : 127; }

constexpr int64_t kStripAtoms = kStripVectors * kLanes<float>;

constexpr std::array<int32_t, 16> kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

enum class Mode { lead_only, prefix, whole };

/// Scores a few probes against a few vectors of atoms, from `first` on. Calls hit(probe, any, excess): whether
/// it hits any, and the vectors of left sides less right sides, or with no codes the bounds themselves.
template <int Probes, Mode Reads, class Hit>
HWY_INLINE void score_strip(Tile& tile, int64_t first, Probe* const* probes, Hit hit) {
  constexpr auto d = kTag<float>;
  const TileShape shape = tile.shape;
  const float* strip = tile.cells + first;
  const auto cell = [&](int64_t row, int v)
                        HWY_ATTR { return hn::Load(d, strip + row * kTileAtoms + v * kLanes<float>); };
  Vec<float> scores[Probes][kStripVectors];
  if constexpr (Reads == Mode::lead_only) {
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] =
          hn::Mul(cell(TileShape::facts, v), hn::Set(d, probes[p]->lead[0]));
    }
  } else {
    Ints sums[Probes][kStripVectors];
    const std::int8_t* codes[Probes];
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      codes[p] = probes[p]->codes;
      const auto offset =
          hn::Set(kTag<int32_t>, Reads == Mode::prefix ? probes[p]->prefix_offset : probes[p]->code_offset);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) sums[p][v] = offset;
    }
    const int64_t quads = Reads == Mode::prefix ? shape.prefix_quads : shape.quads;
    const float* ahead =
        tile.ahead < tile.ahead_end ? std::exchange(tile.ahead, tile.ahead + 16 * quads) : tile.cells;
    for (int64_t quad = 0; quad < quads; ++quad) {
      __builtin_prefetch(ahead + 16 * quad, 0, 2);
      Ints atoms[kStripVectors];
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) atoms[v] =
          hn::BitCast(kTag<int32_t>, cell(TileShape::facts + shape.lead + quad, v));
      ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
        int32_t four = 0;
        std::memcpy(&four, codes[p] + 4 * quad, 4);
        const auto query = hn::Set(kTag<int32_t>, four);
        ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) sums[p][v] = add_quad(sums[p][v], atoms[v], query);
      }
    }
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] = hn::ConvertTo(d, sums[p][v]);
    }
  }
  for (int64_t k = Reads == Mode::lead_only ? 1 : 0; k < shape.lead; ++k) {
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      const auto query = hn::Set(d, probes[p]->lead[k]);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] =
          hn::MulAdd(cell(TileShape::facts + k, v), query, scores[p][v]);
    }
  }
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    const Probe& probe = *probes[p];
    const auto threshold = hn::Set(d, probe.threshold);
    auto& excess = scores[p];
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
      excess[v] = hn::Abs(excess[v]);
      if (Reads == Mode::lead_only) continue;
      excess[v] = hn::MulAdd(cell(TileShape::error, v), hn::Set(d, probe.error_weight), excess[v]);
      excess[v] = hn::MulAdd(cell(TileShape::length, v), hn::Set(d, probe.length_weight), excess[v]);
      if (Reads == Mode::prefix)
        excess[v] = hn::MulAdd(cell(TileShape::tail, v), hn::Set(d, probe.tail_weight), excess[v]);
      excess[v] = hn::NegMulAdd(cell(TileShape::per_step, v), threshold, excess[v]);
    }
    auto most = excess[0];
    ENSC_UNROLL for (int v = 1; v < kStripVectors; ++v) most = hn::Max(most, excess[v]);
    hit(p, !hn::AllFalse(d, hn::Gt(most, Reads == Mode::lead_only ? threshold : hn::Zero(d))), excess);
  }
}

/// Moves the chosen lanes of both vectors to the ends of a probe's hits.
template <class Mask>
HWY_INLINE void append_hits(Probe& probe, int64_t& count, Mask chosen, Vec<float> bounds, Ints positions) {
  hn::StoreU(hn::Compress(bounds, chosen), kTag<float>, probe.bounds + count);
  hn::StoreU(hn::Compress(positions, hn::RebindMask(kTag<int32_t>, chosen)), kTag<int32_t>,
             probe.positions + count);
  count += hn::CountTrue(kTag<float>, chosen);
}

template <int Probes, Mode Reads>
HWY_INLINE bool scan_group(Tile& tile, Probe* const* probes) {
  constexpr auto d = kTag<float>;
  bool full = false;
  for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
    score_strip<Probes, Reads>(tile, first, probes, [&](int p, bool any, const Vec<float>* excess) HWY_ATTR {
      if (HWY_LIKELY(!any)) return;
      Probe& probe = *probes[p];
      const auto threshold = hn::Set(d, probe.threshold);
      int64_t count = probe.hit_count;
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
        const int64_t atom = first + v * kLanes<float>;
        const auto positions = hn::Add(hn::LoadU(kTag<int32_t>, kLaneNumbers.data()),
                                       hn::Set(kTag<int32_t>, static_cast<int32_t>(tile.first_position + atom)));
        if constexpr (Reads == Mode::lead_only) {
          append_hits(probe, count, hn::Gt(excess[v], threshold), excess[v], positions);
        } else {
          const auto per_step = hn::Load(d, tile.cells + TileShape::per_step * kTileAtoms + atom);
          append_hits(probe, count, hn::Gt(excess[v], hn::Zero(d)),
                      hn::Add(threshold, hn::Div(excess[v], per_step)), positions);
        }
      }
      probe.hit_count = count;
      full |= count > probe.hit_limit;
    });
  }
  return full;
}

template <Mode Reads>
HWY_INLINE bool scan_all(Tile& tile, std::span<Probe*> probes) {
  bool full = false;
  std::size_t i = 0;
  for (; i + kStripProbes <= probes.size(); i += kStripProbes)
    full |= scan_group<kStripProbes, Reads>(tile, &probes[i]);
  for (; i + 2 <= probes.size(); i += 2) full |= scan_group<2, Reads>(tile, &probes[i]);
  if (i < probes.size()) full |= scan_group<1, Reads>(tile, &probes[i]);
  return full;
}

bool scan_tile(Tile& tile, std::span<Probe*> probes) {
  return tile.shape.quads == 0 ? scan_all<Mode::lead_only>(tile, probes) : scan_all<Mode::whole>(tile, probes);
}

std::size_t sift_tile(Tile& tile, std::span<Probe*> probes) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < probes.size(); i += kStripProbes) {
    std::array<Probe*, kStripProbes> group;
    std::array<bool, kStripProbes> met{};
    for (std::size_t p = 0; p < kStripProbes; ++p) group[p] = probes[std::min(i + p, probes.size() - 1)];
    for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
      score_strip<kStripProbes, Mode::prefix>(tile, first, group.data(),
                                              [&](int p, bool any, const Vec<float>*) HWY_ATTR { met[p] |= any; });
    }
    for (std::size_t p = 0; p < kStripProbes && i + p < probes.size(); ++p) {
      probes[kept] = group[p];
      kept += met[p] ? 1 : 0;
    }
  }
  return kept;
}

void raise_threshold(Probe& probe, int64_t wanted) {
  constexpr auto d = kTag<float>;
  constexpr auto lanes = kLanes<float>;
  const int64_t count = probe.hit_count;
  std::fill_n(probe.bounds + count, lanes, probe.threshold);
  auto largest = hn::Set(d, probe.threshold);
  for (int64_t i = 0; i < count; i += lanes) largest = hn::Max(largest, hn::LoadU(d, probe.bounds + i));
  float low = probe.threshold;
  float high = hn::GetLane(hn::MaxOfLanes(d, largest));
  for (float middle = (low + high) / 2; low < middle && middle < high; middle = (low + high) / 2) {
    int64_t above = 0;
    for (int64_t i = 0; i < count; i += lanes)
      above += hn::CountTrue(d, hn::Gt(hn::LoadU(d, probe.bounds + i), hn::Set(d, middle)));
    (above > wanted + wanted / 8 ? low : high) = middle;
    if (above >= wanted && high == middle) break;
  }
  probe.threshold = high;
  probe.hit_count = 0;
  for (int64_t i = 0; i < count; i += lanes) {
    const auto bounds = hn::LoadU(d, probe.bounds + i);
    append_hits(probe, probe.hit_count, hn::Gt(bounds, hn::Set(d, high)), bounds,
                hn::LoadU(kTag<int32_t>, probe.positions + i));
  }
}

std::uint32_t cones_met(const float* cones, std::span<const float> direction, float threshold) {
  constexpr auto d = kTag<float>;
  // Covers float rounding in the product of two unit vectors, and in the few steps after it.
  const auto slack = hn::Set(d, static_cast<float>(direction.size() + 16) * 0x1p-23F);
  const auto one = hn::Set(d, 1.0F);
  std::uint32_t met = 0;
  for (int64_t first = 0; first < Cones::kCount; first += kLanes<float>) {
    const auto row = [&](int64_t number) HWY_ATTR { return hn::Load(d, cones + number * Cones::kCount + first); };
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    int64_t k = 0;
    for (; k + 1 < std::ssize(direction); k += 2) {
      even = hn::MulAdd(row(Cones::facts + k), hn::Set(d, direction[k]), even);
      odd = hn::MulAdd(row(Cones::facts + k + 1), hn::Set(d, direction[k + 1]), odd);
    }
    if (k < std::ssize(direction)) even = hn::MulAdd(row(Cones::facts + k), hn::Set(d, direction[k]), even);
    // The cosine of (angle to the axis - half-angle of the cone), or 1 inside the cone.
    const auto along = hn::Min(hn::Add(hn::Abs(hn::Add(even, odd)), slack), row(Cones::cosine));
    const auto across = hn::Sqrt(hn::Mul(hn::Sub(one, along), hn::Add(one, along)));
    const auto best = hn::MulAdd(along, row(Cones::cosine), hn::MulAdd(across, row(Cones::sine), slack));
    met |= mask_bits<float>(hn::Gt(hn::Mul(best, row(Cones::longest)), hn::Set(d, threshold))) << first;
  }
  return met;
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(largest_query_code);
HWY_EXPORT(scan_tile);
HWY_EXPORT(sift_tile);
HWY_EXPORT(raise_threshold);
HWY_EXPORT(cones_met);

int largest_query_code() { return ENSC_DISPATCH(largest_query_code)(); }

bool scan_tile(Tile& tile, std::span<Probe*> probes) { return ENSC_DISPATCH(scan_tile)(tile, probes); }

std::size_t sift_tile(Tile& tile, std::span<Probe*> probes) { return ENSC_DISPATCH(sift_tile)(tile, probes); }

void raise_threshold(Probe& probe, std::int64_t wanted) { ENSC_DISPATCH(raise_threshold)(probe, wanted); }

std::uint32_t cones_met(const float* cones, std::span<const float> direction, float threshold) {
  return ENSC_DISPATCH(cones_met)(cones, direction, threshold);
}

}  // namespace ensc::kernels
#endif
