#include "kernels/tiles.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tiles.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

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
  return hn::Add(sums, Ints{_mm256_madd_epi16(_mm256_maddubs_epi16(atoms.raw, query.raw), _mm256_set1_epi16(1))});
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const auto atom = hn::And(hn::ShiftRightSame(atoms, shift), hn::Set(kTag<int32_t>, 255));
    sums = hn::Add(sums, hn::Mul(atom, hn::ShiftRight<24>(hn::ShiftLeftSame(query, 24 - shift))));
  }
  return sums;
#endif
}

int largest_query_code() { return HWY_ARCH_X86 && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2) ? 63 : 127; }

/// Scores a few probes against the few vectors of atoms at `strip`. Calls hit(probe, vector, lanes, bounds)
/// for each vector that a probe hits.
template <int Probes, bool Sift, class Hit>
HWY_INLINE void score_strip(const float* strip, TileShape shape, Probe* const* probes, Hit hit) {
  constexpr auto d = kTag<float>;
  const auto cell = [&](int64_t row, int v)
                        HWY_ATTR { return hn::Load(d, strip + row * kTileAtoms + v * kLanes<float>); };
  Ints sums[Probes][kStripVectors];
  const std::int8_t* codes[Probes];
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    codes[p] = probes[p]->codes;
    const auto offset = hn::Set(kTag<int32_t>, Sift ? probes[p]->prefix_offset : probes[p]->code_offset);
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) sums[p][v] = offset;
  }
  for (int64_t quad = 0; quad < (Sift ? shape.prefix_quads : shape.quads); ++quad) {
    Ints atoms[kStripVectors];
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
      atoms[v] = hn::BitCast(kTag<int32_t>, cell(TileShape::facts + shape.lead + quad, v));
    }
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      int32_t four = 0;
      std::memcpy(&four, codes[p] + 4 * quad, 4);
      const auto query = hn::Set(kTag<int32_t>, four);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) sums[p][v] = add_quad(sums[p][v], atoms[v], query);
    }
  }
  Vec<float> scores[Probes][kStripVectors];
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] = hn::ConvertTo(d, sums[p][v]);
  }
  for (int64_t k = 0; k < shape.lead; ++k) {
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      const auto query = hn::Set(d, probes[p]->lead[k]);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
        scores[p][v] = hn::MulAdd(cell(TileShape::facts + k, v), query, scores[p][v]);
      }
    }
  }
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    const Probe& probe = *probes[p];
    std::uint64_t lanes = 0;
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
      auto bound = hn::MulAdd(cell(TileShape::error, v), hn::Set(d, probe.error_weight), hn::Abs(scores[p][v]));
      bound = hn::MulAdd(cell(TileShape::length, v), hn::Set(d, probe.length_weight), bound);
      if (Sift) bound = hn::MulAdd(cell(TileShape::tail, v), hn::Set(d, probe.tail_weight), bound);
      const auto threshold = hn::Mul(cell(TileShape::per_step, v), hn::Set(d, probe.threshold));
      lanes |= mask_bits<float>(hn::Gt(bound, threshold)) << (v * kLanes<float>);
      scores[p][v] = bound;
    }
    hit(p, lanes, scores[p]);
  }
}

constexpr int64_t kStripAtoms = kStripVectors * kLanes<float>;

template <int Probes>
HWY_INLINE bool scan_group(const float* tile, TileShape shape, std::uint32_t first_position, Probe* const* probes) {
  bool full = false;
  for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
    score_strip<Probes, false>(
        tile + first, shape, probes, [&](int p, std::uint64_t lanes, const Vec<float>* bounds) HWY_ATTR {
          if (HWY_LIKELY(lanes == 0)) return;
          std::array<float, kStripAtoms> values;
          ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v)
              hn::StoreU(bounds[v], kTag<float>, &values[v * kLanes<float>]);
          Probe& probe = *probes[p];
          std::uint64_t* next = probe.hits + probe.hit_count;
          for (; lanes != 0; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            const float bound = values[lane] / tile[TileShape::per_step * kTileAtoms + first + lane];
            *next++ = std::uint64_t{std::bit_cast<std::uint32_t>(bound)} << 32U |
                      ~static_cast<std::uint32_t>(first_position + first + lane);
          }
          probe.hit_count = next - probe.hits;
          full |= probe.hit_count > probe.hit_limit;
        });
  }
  return full;
}

bool scan_tile(const float* tile, TileShape shape, std::uint32_t first_position, std::span<Probe*> probes) {
  bool full = false;
  std::size_t i = 0;
  for (; i + kStripProbes <= probes.size(); i += kStripProbes) {
    full |= scan_group<kStripProbes>(tile, shape, first_position, &probes[i]);
  }
  for (; i + 2 <= probes.size(); i += 2) full |= scan_group<2>(tile, shape, first_position, &probes[i]);
  if (i < probes.size()) full |= scan_group<1>(tile, shape, first_position, &probes[i]);
  return full;
}

std::size_t sift_tile(const float* tile, TileShape shape, std::span<Probe*> probes) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < probes.size(); i += kStripProbes) {
    std::array<Probe*, kStripProbes> group;
    std::array<bool, kStripProbes> met{};
    for (std::size_t p = 0; p < kStripProbes; ++p) group[p] = probes[std::min(i + p, probes.size() - 1)];
    for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
      score_strip<kStripProbes, true>(tile + first, shape, group.data(),
                                      [&](int p, std::uint64_t lanes, const Vec<float>*)
                                          HWY_ATTR { met[p] |= lanes != 0; });
    }
    for (std::size_t p = 0; p < kStripProbes && i + p < probes.size(); ++p) {
      probes[kept] = group[p];
      kept += met[p] ? 1 : 0;
    }
  }
  return kept;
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

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(largest_query_code);
HWY_EXPORT(scan_tile);
HWY_EXPORT(sift_tile);
HWY_EXPORT(cones_met);

int largest_query_code() { return ENSC_DISPATCH(largest_query_code)(); }

bool scan_tile(const float* tile, TileShape shape, std::uint32_t first_position, std::span<Probe*> probes) {
  return ENSC_DISPATCH(scan_tile)(tile, shape, first_position, probes);
}

std::size_t sift_tile(const float* tile, TileShape shape, std::span<Probe*> probes) {
  return ENSC_DISPATCH(sift_tile)(tile, shape, probes);
}

std::uint32_t cones_met(const float* cones, std::span<const float> direction, float threshold) {
  return ENSC_DISPATCH(cones_met)(cones, direction, threshold);
}

void sort_hits(std::span<std::uint64_t> hits) {
  thread_local const hwy::Sorter sorter;
  sorter(hits.data(), hits.size(), hwy::SortDescending());
}

}  // namespace ensc::kernels
#endif
