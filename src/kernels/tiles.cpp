#include "kernels/tiles.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "kernels/codes.hpp"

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
constexpr int kStripProbes = 6;

/// Adds to each lane, or to its two halves, the product of its four unsigned atom bytes and four signed query
/// bytes.
template <bool Vnni>
HWY_INLINE Ints add_quad(Ints sums, Ints atoms, Ints query) {
  if constexpr (Vnni) {
    ENSC_VNNI("vpdpbusd", sums, atoms, query);
    return sums;
  }
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // With intrinsics, GCC 12 starts all the products first, and spills the accumulators.
  Ints pairs;
  asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
      : "+v"(sums.raw), "=&v"(pairs.raw)
      : "v"(atoms.raw), "v"(query.raw));
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const auto atom = hn::And(hn::ShiftRightSame(atoms, shift), hn::Set(kTag<int32_t>, 255));
    sums = hn::Add(sums, hn::Mul(atom, hn::ShiftRight<24>(hn::ShiftLeftSame(query, 24 - shift))));
  }
#endif
  return sums;
}

constexpr int64_t kStripAtoms = kStripVectors * kLanes<float>;

constexpr std::array<int32_t, 16> kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// A few vectors of a tile's atoms.
struct Strip {
  const float* cells;
  [[nodiscard]] HWY_INLINE Vec<float> operator()(int64_t row, int v) const {
    return hn::Load(kTag<float>, cells + row * kTileAtoms + v * kLanes<float>);
  }
};

/// Sets `sums` to the products of the quads in a range. `ahead` is fetched into cache meanwhile.
template <int Probes, bool Vnni>
HWY_INLINE void multiply_quads(Strip strip, int64_t quad, int64_t end, Probe* const* probes, const float* ahead,
                               Ints (&sums)[Probes][kStripVectors]) {
  const std::int8_t* codes[Probes];
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    codes[p] = probes[p]->codes;
    ENSC_UNROLL for (auto& sum : sums[p]) sum = hn::Set(kTag<int32_t>, probes[p]->offsets[end - 1]);
  }
  do {
    __builtin_prefetch(ahead + 16 * quad, 0, 2);
    Ints atoms[kStripVectors];
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) atoms[v] = hn::BitCast(kTag<int32_t>, strip(quad, v));
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      int32_t four = 0;
      std::memcpy(&four, codes[p] + 4 * quad, 4);
      const auto query = hn::Set(kTag<int32_t>, four);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) sums[p][v] = add_quad<Vnni>(sums[p][v], atoms[v], query);
    }
  } while (++quad < end);
}

/// Sets `totals` to the products of the first `quads` quads, a run at a time. Inlined, the totals would take the
/// registers that the sums need.
template <int Probes>
HWY_NOINLINE void multiply_runs(Strip strip, int64_t quads, Probe* const* probes, const float* ahead,
                                Ints* totals) {
  for (int64_t quad = 0; quad < quads; quad += kRunQuads) {
    Ints sums[Probes][kStripVectors];
    multiply_quads<Probes, false>(strip, quad, std::min(quad + kRunQuads, quads), probes, ahead, sums);
    ENSC_UNROLL for (int i = 0; i < Probes * kStripVectors; ++i) totals[i] =
        add_pair<false>(quad == 0 ? hn::Zero(kTag<int32_t>) : totals[i], sums[i / kStripVectors][i % kStripVectors],
                        hn::Set(kTag<int32_t>, 0x10001));
  }
}

template <int Probes, bool Vnni>
HWY_INLINE void multiply_codes(Tile& tile, Strip strip, int64_t quads, Probe* const* probes,
                               Vec<float> (&scores)[Probes][kStripVectors]) {
  const float* ahead =
      tile.ahead < tile.ahead_end ? std::exchange(tile.ahead, tile.ahead + 16 * quads) : tile.cells;
  strip.cells += tile.shape.first_quad() * kTileAtoms;
  Ints totals[Probes][kStripVectors];
  if constexpr (kSumsInHalves<Vnni>) {
    multiply_runs<Probes>(strip, quads, probes, ahead, totals[0]);
  } else {
    multiply_quads<Probes, Vnni>(strip, 0, quads, probes, ahead, totals);
  }
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] = hn::ConvertTo(kTag<float>, totals[p][v]);
  }
}

enum class Mode { floats_only, estimate, prefilter, whole };

/// Scores a few probes against a strip. Calls hit(probe, bounds, most): its vectors of bounds, and their maximum.
template <int Probes, Mode Reads, bool Vnni, class Hit>
HWY_INLINE void score_strip(Tile& tile, Strip strip, int depth, Probe* const* probes, Hit hit) {
  constexpr auto d = kTag<float>;
  constexpr int64_t first_float = Reads == Mode::floats_only ? 0 : TileShape::most_facts;
  Vec<float> scores[Probes][kStripVectors];
  if constexpr (Reads == Mode::floats_only) {
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] =
          hn::Mul(strip(0, v), hn::Set(d, probes[p]->floats[0]));
    }
  } else {
    multiply_codes<Probes, Vnni>(tile, strip, tile.shape.quads[depth], probes, scores);
  }
  for (int64_t k = Reads == Mode::floats_only ? 1 : 0; k < tile.shape.floats; ++k) {
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
      const auto query = hn::Set(d, probes[p]->floats[k]);
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) scores[p][v] =
          hn::MulAdd(strip(first_float + k, v), query, scores[p][v]);
    }
  }
  ENSC_UNROLL for (int p = 0; p < Probes; ++p) {
    const Probe& probe = *probes[p];

    auto& bounds = scores[p];
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
      bounds[v] = hn::Abs(bounds[v]);
      if (Reads == Mode::whole || Reads == Mode::prefilter) {
        bounds[v] = hn::MulAdd(strip(TileShape::error, v), hn::Set(d, probe.error_weight), bounds[v]);
        bounds[v] = hn::MulAdd(strip(TileShape::length, v), hn::Set(d, probe.length_weight), bounds[v]);
      }
      if (Reads == Mode::estimate || Reads == Mode::prefilter)
        bounds[v] =
            hn::MulAdd(strip(TileShape::tails + depth, v), hn::Set(d, probe.tail_weights[depth]), bounds[v]);
      if (Reads != Mode::floats_only) bounds[v] = hn::Mul(strip(TileShape::step, v), bounds[v]);
    }
    auto most = bounds[0];
    ENSC_UNROLL for (int v = 1; v < kStripVectors; ++v) most = hn::Max(most, bounds[v]);
    hit(p, bounds, most);
  }
}

/// Moves the chosen lanes of both vectors to the ends of a probe's hits.
template <class Mask>
HWY_INLINE void append_hits(Probe& probe, int64_t& count, Mask chosen, Vec<float> bounds, Ints positions) {
  if constexpr (kLanes<float> == 16) {
    hn::StoreU(hn::Compress(bounds, chosen), kTag<float>, probe.bounds + count);
    hn::StoreU(hn::Compress(positions, hn::RebindMask(kTag<int32_t>, chosen)), kTag<int32_t>,
               probe.positions + count);
    count += hn::CountTrue(kTag<float>, chosen);
  } else {  // there is no instruction for it, and a loop is quicker than Highway's tables
    std::array<float, kLanes<float>> all_bounds;
    std::array<int32_t, kLanes<float>> all_positions;
    hn::StoreU(bounds, kTag<float>, all_bounds.data());
    hn::StoreU(positions, kTag<int32_t>, all_positions.data());
    const std::uint64_t bits = mask_bits<float>(chosen);
    ENSC_UNROLL for (int lane = 0; lane < kLanes<float>; ++lane) {
      probe.bounds[count] = all_bounds[lane];
      probe.positions[count] = all_positions[lane];
      count += static_cast<int64_t>(bits >> lane & 1);
    }
  }
}

/// A strip's bounds, of which some are hits. They are noted with no branch and read later, because a mispredicted
/// branch would stall the products.
struct Finding {
  Vec<float> bounds[kStripVectors];
  Probe* probe;
  int64_t first;
};

/// Returns the new end of the findings.
template <int Probes, Mode Reads, bool Vnni>
HWY_INLINE Finding* scan_group(Tile& tile, int depth, Probe* const* probes, Finding* next) {
  constexpr auto d = kTag<float>;
  Vec<float> peaks[Probes];
  ENSC_UNROLL for (auto& peak : peaks) peak = hn::Zero(d);
  for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
    const auto note = [&](int p, const Vec<float>* bounds, Vec<float> most) HWY_ATTR {
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) next->bounds[v] = bounds[v];
      next->probe = probes[p];
      next->first = first;
      next += hn::AllFalse(d, hn::Gt(most, hn::Set(d, probes[p]->threshold))) ? 0 : 1;
      if (Reads == Mode::whole) peaks[p] = first == 0 ? most : hn::Max(peaks[p], most);
    };
    score_strip<Probes, Reads, Vnni>(tile, {tile.cells + first}, depth, probes, note);
  }
  if (Reads == Mode::whole) {
    const int64_t number = tile.first_position / kTileAtoms;
    ENSC_UNROLL for (int p = 0; p < Probes; ++p) probes[p]->peaks[number] =
        hn::GetLane(hn::MaxOfLanes(d, peaks[p]));
  }
  return next;
}

constexpr int kFewHits = 4;

HWY_NOINLINE bool keep_hits(std::span<const Finding> findings, int32_t first_position) {
  bool full = false;
  for (const Finding& finding : findings) {
    Probe& probe = *finding.probe;
    const auto threshold = hn::Set(kTag<float>, probe.threshold);
    int64_t count = probe.hit_count;
    const auto first = static_cast<int32_t>(first_position + finding.first);
    std::uint64_t hits = 0;
    ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) hits |=
        mask_bits<float>(hn::Gt(finding.bounds[v], threshold)) << (v * kLanes<float>);
    if (const int found = std::popcount(hits); found <= kFewHits) {
      // Without a branch. What lands past the hits is overwritten later.
      ENSC_UNROLL for (int i = 0; i < kFewHits; ++i, hits &= hits - 1) {
        const int atom = std::countr_zero(hits | std::uint64_t{1} << (kStripAtoms - 1));
        std::memcpy(probe.bounds + count + i, reinterpret_cast<const char*>(finding.bounds) + atom * sizeof(float),
                    sizeof(float));
        probe.positions[count + i] = first + atom;
      }
      count += found;
    } else {
      ENSC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
        append_hits(probe, count, hn::Gt(finding.bounds[v], threshold), finding.bounds[v],
                    hn::Add(hn::LoadU(kTag<int32_t>, kLaneNumbers.data()),
                            hn::Set(kTag<int32_t>, first + v * static_cast<int32_t>(kLanes<float>))));
      }
    }
    probe.hit_count = count;
    full |= count > probe.hit_limit;
  }
  return full;
}

template <Mode Reads, bool Vnni>
HWY_NOINLINE bool scan_all(Tile& tile, int depth, std::span<Probe* const> probes) {
  constexpr int enough = 24;
  Finding findings[enough + kStripProbes * kTileAtoms / kStripAtoms];
  bool full = false;
  for (std::size_t i = 0; i < probes.size();) {
    Finding* next = findings;
    while (i < probes.size() && next < findings + enough) {
      const std::size_t rest = probes.size() - i;
      const std::size_t count = rest >= kStripProbes ? kStripProbes : std::min<std::size_t>(rest, 2);
      next = count == kStripProbes ? scan_group<kStripProbes, Reads, Vnni>(tile, depth, &probes[i], next)
             : count == 2          ? scan_group<2, Reads, Vnni>(tile, depth, &probes[i], next)
                                   : scan_group<1, Reads, Vnni>(tile, depth, &probes[i], next);
      i += count;
    }
    full |= keep_hits({findings, next}, tile.first_position);
  }
  return full;
}

template <bool Vnni>
bool scan_codes(Tile& tile, int depth, std::span<Probe* const> probes) {
  return (depth == kDepths ? scan_all<Mode::whole, Vnni> : scan_all<Mode::estimate, Vnni>)(tile, depth, probes);
}

bool scan_tile(Tile& tile, int depth, std::span<Probe* const> probes) {
  if (!tile.shape.has_codes()) return scan_all<Mode::floats_only, false>(tile, depth, probes);
  // NOLINTNEXTLINE(misc-redundant-expression): the two are the same only where there is no VNNI
  return (instruction_set().vnni ? scan_codes<kMayHaveVnni> : scan_codes<false>)(tile, depth, probes);
}

template <bool Vnni>
std::int64_t prefilter_codes(Tile& tile, int depth, std::span<Probe* const> probes, Probe** kept) {
  int64_t count = 0;
  for (std::size_t i = 0; i < probes.size(); i += kStripProbes) {
    std::array<Probe*, kStripProbes> group;
    std::array<bool, kStripProbes> met{};
    for (std::size_t p = 0; p < kStripProbes; ++p) group[p] = probes[std::min(i + p, probes.size() - 1)];
    for (int64_t first = 0; first < kTileAtoms; first += kStripAtoms) {
      score_strip<kStripProbes, Mode::prefilter, Vnni>(
          tile, {tile.cells + first}, depth, group.data(), [&](int p, const Vec<float>*, Vec<float> most) HWY_ATTR {
            met[p] |= !hn::AllFalse(kTag<float>, hn::Gt(most, hn::Set(kTag<float>, group[p]->skip_threshold)));
          });
    }
    for (std::size_t p = 0; p < kStripProbes && i + p < probes.size(); ++p) {
      kept[count] = group[p];
      count += met[p] ? 1 : 0;
    }
  }
  return count;
}

std::int64_t prefilter_tile(Tile& tile, int depth, std::span<Probe* const> probes, Probe** kept) {
  // NOLINTNEXTLINE(misc-redundant-expression): the two are the same only where there is no VNNI
  return (instruction_set().vnni ? prefilter_codes<kMayHaveVnni> : prefilter_codes<false>)(tile, depth, probes,
                                                                                           kept);
}

Cutoff find_cutoff(std::span<const float> values, float floor, Counts wanted) {
  constexpr auto d = kTag<float>;
  const int64_t whole = std::ssize(values) / kLanes<float> * kLanes<float>;
  const int64_t rest = std::ssize(values) - whole;
  const auto last = hn::IfThenElse(hn::FirstN(d, rest), load_first(values.data() + whole, rest), hn::Set(d, floor));
  auto largest = last;
  for (int64_t i = 0; i < whole; i += kLanes<float>) largest = hn::Max(largest, hn::LoadU(d, &values[i]));
  Cutoff high{hn::GetLane(hn::MaxOfLanes(d, largest)), 0};
  for (float low = floor; high.above < wanted.least;) {
    const float middle = low + (high.level - low) / 2;
    if (middle <= low || middle >= high.level) break;
    auto above = static_cast<int64_t>(hn::CountTrue(d, hn::Gt(last, hn::Set(d, middle))));
    for (int64_t i = 0; i < whole; i += kLanes<float>)
      above += hn::CountTrue(d, hn::Gt(hn::LoadU(d, &values[i]), hn::Set(d, middle)));
    if (above > wanted.most) {
      low = middle;
    } else {
      high = {middle, above};
    }
  }
  return high;
}

void raise_threshold(Probe& probe, int64_t wanted) {
  constexpr auto d = kTag<float>;
  const int64_t count = probe.hit_count;
  probe.threshold = HWY_NAMESPACE::find_cutoff({probe.bounds, probe.bounds + count}, probe.threshold,
                                               {wanted, wanted + wanted / 8})
                        .level;
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i += kLanes<float>) {
    const auto bounds = hn::LoadU(d, probe.bounds + i);
    append_hits(
        probe, kept,
        hn::And(hn::Gt(bounds, hn::Set(d, probe.threshold)), hn::FirstN(d, std::min(count - i, kLanes<float>))),
        bounds, hn::LoadU(kTag<int32_t>, probe.positions + i));
  }
  probe.hit_count = kept;
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(scan_tile);
HWY_EXPORT(prefilter_tile);
HWY_EXPORT(find_cutoff);
HWY_EXPORT(raise_threshold);

bool scan_tile(Tile& tile, int depth, std::span<Probe* const> probes) {
  return ENSC_DISPATCH(scan_tile)(tile, depth, probes);
}

std::int64_t prefilter_tile(Tile& tile, int depth, std::span<Probe* const> probes, Probe** kept) {
  return ENSC_DISPATCH(prefilter_tile)(tile, depth, probes, kept);
}

Cutoff find_cutoff(std::span<const float> values, float floor, Counts wanted) {
  return ENSC_DISPATCH(find_cutoff)(values, floor, wanted);
}

void raise_threshold(Probe& probe, std::int64_t wanted) { ENSC_DISPATCH(raise_threshold)(probe, wanted); }

}  // namespace ensc::kernels
#endif
