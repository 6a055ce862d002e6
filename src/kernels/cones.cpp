#include "kernels/cones.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cones.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

ConePairs cones_met(const float* ones, const float* others, std::int64_t dimension) {
  constexpr auto d = kTag<float>;
  constexpr int together = 8;
  // Exactness depends on this margin. A float32 product of two unit axes errs by at most 6e-8 per dimension. The
  // test allows twice that, and as much again for the further steps: the sines, the cosines and their sum.
  constexpr double per_step = 1.2e-7;
  constexpr int further_steps = 16;
  const auto margin = hn::Set(d, static_cast<float>(static_cast<double>(dimension + further_steps) * per_step));
  ConePairs met{};
  for (std::int64_t lane = 0; lane < Cones::kCount; lane += kLanes<float>) {
    const auto other = [&](std::int64_t row) HWY_ATTR { return hn::Load(d, others + row * Cones::kCount + lane); };
    for (std::int64_t first = 0; first < Cones::kCount; first += together) {
      const auto one = [&](std::int64_t row, int i)
                           HWY_ATTR { return hn::Set(d, ones[row * Cones::kCount + first + i]); };
      Vec<float> along[together];
      ENSC_UNROLL for (auto& sum : along) sum = hn::Zero(d);
      for (std::int64_t row = Cones::facts; row < Cones::facts + dimension; ++row) {
        ENSC_UNROLL for (int i = 0; i < together; ++i) along[i] = hn::MulAdd(other(row), one(row, i), along[i]);
      }
      ENSC_UNROLL for (int i = 0; i < together; ++i) {
        // The cosine of the sum of the half-angles.
        const auto reach = hn::NegMulAdd(other(Cones::sine), one(Cones::sine, i),
                                         hn::MulSub(other(Cones::cosine), one(Cones::cosine, i), margin));
        met[first + i] |= mask_bits<float>(hn::Ge(hn::Abs(along[i]), reach)) << lane;
      }
    }
  }
  return met;
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc::kernels {

HWY_EXPORT(cones_met);

ConePairs cones_met(const float* ones, const float* others, std::int64_t dimension) {
  return ENSC_DISPATCH(cones_met)(ones, others, dimension);
}

}  // namespace ensc::kernels
#endif
