#include "kernels/atoms.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/atoms.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int64_t;

/// One vector of stored values, as doubles.
template <class From>
HWY_INLINE Vec<double> widen(const From* from) {
  const auto raw = hn::LoadU(hn::Rebind<From, hn::ScalableTag<double>>(), from);
  if constexpr (std::is_same_v<From, double>) {
    return raw;
  } else if constexpr (sizeof(From) < 4) {
    return hn::PromoteTo(kTag<double>, hn::PromoteTo(hn::Rebind<std::int32_t, hn::ScalableTag<double>>(), raw));
  } else {
    return hn::PromoteTo(kTag<double>, raw);
  }
}

/// Calls visit(i, row, scale) for each id. The rows lie anywhere in memory, so they are fetched ahead.
template <class From, class Visit>
HWY_INLINE void visit_typed(const Atoms& atoms, Atoms::Ids ids, Visit& visit) {
  constexpr int64_t per_line = 64 / sizeof(From);
  const auto* data = static_cast<const From*>(atoms.data);
  const int64_t count = std::ssize(ids);
  const int64_t ahead = std::clamp<int64_t>(48 * per_line / atoms.dimension, 2, 12);
  const int64_t fetched = std::min(atoms.dimension, 16 * per_line);
  for (int64_t i = -ahead; i < count; ++i) {
    if (i + ahead < count) {
      const From* next = data + ids[i + ahead] * atoms.dimension;
      for (int64_t k = 0; k < fetched; k += per_line) __builtin_prefetch(next + k);
      __builtin_prefetch(next + fetched - 1);
      __builtin_prefetch(atoms.scales + ids[i + ahead]);
    }
    if (i >= 0) visit(i, data + ids[i] * atoms.dimension, atoms.scales[ids[i]]);
  }
}

template <class Visit>
HWY_INLINE void visit_rows(const Atoms& atoms, Atoms::Ids ids, Visit visit) {
  with_type(atoms.type, [&](auto zero) HWY_ATTR { visit_typed<decltype(zero)>(atoms, ids, visit); });
}

void load_double(const Atoms& atoms, Atoms::Ids ids, Block<double> out) {
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale) HWY_ATTR {
    double* HWY_RESTRICT to = out.row(i);
    for (int64_t k = 0; k < dimension; ++k) to[k] = scale * row[k];
  });
}

void load_short(const Atoms& atoms, Atoms::Ids ids, double step, Block<std::int16_t> out) {
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale) HWY_ATTR {
    std::int16_t* HWY_RESTRICT to = out.row(i);
    const auto factor = static_cast<float>(scale / step);
    // Adding this leaves the nearest whole number in the low bits.
    constexpr float shifter = 0x1.8p23F;
    for (int64_t k = 0; k < dimension; ++k)
      to[k] = static_cast<std::int16_t>(std::bit_cast<std::int32_t>(factor * static_cast<float>(row[k]) + shifter));
  });
}

void dot_rows(const Atoms& atoms, Atoms::Ids ids, const double* vector, double* products) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale) HWY_ATTR {
    Vec<double> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    int64_t k = 0;
    for (; k + 4 * lanes <= dimension; k += 4 * lanes) {
      ENSC_UNROLL for (int v = 0; v < 4; ++v) {
        sums[v] = hn::MulAdd(widen(row + k + v * lanes), hn::LoadU(d, vector + k + v * lanes), sums[v]);
      }
    }
    for (; k + lanes <= dimension; k += lanes)
      sums[0] = hn::MulAdd(widen(row + k), hn::LoadU(d, vector + k), sums[0]);
    double rest = 0;
    for (; k < dimension; ++k) rest += row[k] * vector[k];
    products[i] = scale * (rest + sum_lanes<double>(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
  });
}

void subtract_rows(const Atoms& atoms, Atoms::Ids ids, const double* weights, double* vector) {
  constexpr auto d = kTag<double>;
  constexpr auto lanes = kLanes<double>;
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale) HWY_ATTR {
    const double weight = weights[i] * scale;
    int64_t k = 0;
    for (; k + lanes <= dimension; k += lanes) {
      hn::StoreU(hn::NegMulAdd(hn::Set(d, weight), widen(row + k), hn::LoadU(d, vector + k)), d, vector + k);
    }
    for (; k < dimension; ++k) vector[k] -= weight * row[k];
  });
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc {
namespace kernels {
HWY_EXPORT(load_double);
HWY_EXPORT(load_short);
HWY_EXPORT(dot_rows);
HWY_EXPORT(subtract_rows);
}  // namespace kernels

using namespace kernels;  // NOLINT(google-build-using-namespace): Highway's dispatch takes unqualified names

void Atoms::load(Ids ids, Block<double> out) const { ENSC_DISPATCH(load_double)(*this, ids, out); }
void Atoms::load(Ids ids, double step, Block<std::int16_t> out) const {
  ENSC_DISPATCH(load_short)(*this, ids, step, out);
}
void Atoms::dot(Ids ids, const double* vector, double* products) const {
  ENSC_DISPATCH(dot_rows)(*this, ids, vector, products);
}
void Atoms::subtract(Ids ids, const double* weights, double* vector) const {
  ENSC_DISPATCH(subtract_rows)(*this, ids, weights, vector);
}

}  // namespace ensc
#endif
