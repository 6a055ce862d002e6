// Helpers for the files that Highway compiles once per instruction set; hence the toggling include guard.
// Those files use no Eigen, whose inline functions the linker could take from an AVX copy.
#if defined(ENSC_KERNELS_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef ENSC_KERNELS_SIMD
#undef ENSC_KERNELS_SIMD
#else
#define ENSC_KERNELS_SIMD
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "kernels/isa.hpp"

#ifndef ENSC_DISPATCH
/// The version of an exported function for this CPU.
#define ENSC_DISPATCH(function) ((void)::ensc::kernels::instruction_set(), HWY_DYNAMIC_DISPATCH(function))
/// Keeps a small array of vectors in registers.
#define ENSC_UNROLL _Pragma("GCC unroll 16")
#endif

HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr hn::ScalableTag<T> kTag{};
template <class T>
using Vec = hn::Vec<hn::ScalableTag<T>>;
template <class T>
constexpr std::int64_t kLanes = sizeof(Vec<T>) / sizeof(T);

constexpr bool kHas32Registers = kLanes<float> == 16;
constexpr bool kMayHaveVnni = HWY_ARCH_X86 && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2);
/// Whether int8 products add up in 16 bits, for want of VNNI.
template <bool Vnni>
constexpr bool kSumsInHalves = kMayHaveVnni && !Vnni;
constexpr bool kHasMaskedMemory = kLanes<float> >= 8;

/// Loads `count` values (at most a vector) and zeros, touching no other memory.
template <class T>
HWY_INLINE Vec<T> load_first(const T* from, std::int64_t count) {
  if constexpr (kHasMaskedMemory) return hn::MaskedLoad(hn::FirstN(kTag<T>, count), kTag<T>, from);
  std::array<T, kLanes<T>> lanes{};
  std::copy_n(from, count, lanes.begin());
  return hn::LoadU(kTag<T>, lanes.data());
}

template <class T>
HWY_INLINE void store_first(Vec<T> values, T* to, std::int64_t count) {
  if constexpr (kHasMaskedMemory) return hn::BlendedStore(values, hn::FirstN(kTag<T>, count), kTag<T>, to);
  std::array<T, kLanes<T>> lanes{};
  hn::StoreU(values, kTag<T>, lanes.data());
  std::copy_n(lanes.begin(), count, to);
}

template <class T>
HWY_INLINE T sum_lanes(Vec<T> values) {
  return hn::GetLane(hn::SumOfLanes(kTag<T>, values));
}

/// Bit i is set when lane i is.
template <class T, class Mask>
HWY_INLINE std::uint64_t mask_bits(Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(kTag<T>, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

#undef ENSC_VNNI
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3
/// Runs a VNNI instruction. GCC 12 copies the accumulator around the intrinsics, which halves the speed.
#define ENSC_VNNI(name, sums, one, other) \
  asm(name " %2, %1, %0" : "+v"((sums).raw) : "v"((one).raw), "v"((other).raw))
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
#define ENSC_VNNI(name, sums, one, other) \
  asm("%{vex%} " name " %2, %1, %0" : "+x"((sums).raw) : "x"((one).raw), "x"((other).raw))
#else
#define ENSC_VNNI(name, sums, one, other)
#endif

/// Adds to each lane the product of its two 16-bit halves.
template <bool Vnni>
HWY_INLINE Vec<std::int32_t> add_pair(Vec<std::int32_t> sums, Vec<std::int32_t> one, Vec<std::int32_t> other) {
  if constexpr (Vnni) {
    ENSC_VNNI("vpdpwssd", sums, one, other);
    return sums;
  }
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3
  return hn::Add(sums, Vec<std::int32_t>{_mm512_madd_epi16(one.raw, other.raw)});
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  return hn::Add(sums, Vec<std::int32_t>{_mm256_madd_epi16(one.raw, other.raw)});
#else
  const auto low = [](auto pair) HWY_ATTR { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
  return hn::Add(hn::Add(sums, hn::Mul(low(one), low(other))),
                 hn::Mul(hn::ShiftRight<16>(one), hn::ShiftRight<16>(other)));
#endif
}

HWY_INLINE double largest_magnitude(std::span<const double> values) {
  constexpr auto d = kTag<double>;
  const std::int64_t whole = std::ssize(values) / kLanes<double> * kLanes<double>;
  auto most = hn::Abs(load_first(values.data() + whole, std::ssize(values) - whole));
  for (std::int64_t k = 0; k < whole; k += kLanes<double>) most = hn::Max(most, hn::Abs(hn::LoadU(d, &values[k])));
  return hn::GetLane(hn::MaxOfLanes(d, most));
}

HWY_INLINE double dot(const double* a, const double* b, std::int64_t count) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  std::int64_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
  }
  for (; i < count; i += lanes) {
    const auto rest = std::min(lanes, count - i);
    even = hn::MulAdd(load_first(a + i, rest), load_first(b + i, rest), even);
  }
  return sum_lanes<double>(hn::Add(even, odd));
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
