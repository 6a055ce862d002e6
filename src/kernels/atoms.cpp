#include "kernels/atoms.hpp"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/atoms.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array members are not compiled for the vectors' instruction set
HWY_BEFORE_NAMESPACE();
namespace ensc::kernels::HWY_NAMESPACE {

using std::int64_t;

/// One vector of stored values, as a type at least as wide.
template <class To = double, class From>
HWY_INLINE Vec<To> widen(const From* from) {
  const auto raw = hn::LoadU(hn::Rebind<From, hn::ScalableTag<To>>(), from);
  if constexpr (std::is_same_v<From, To>) {
    return raw;
  } else if constexpr (sizeof(From) >= 4) {
    return hn::PromoteTo(kTag<To>, raw);
  } else if constexpr (const auto ints = hn::PromoteTo(hn::Rebind<std::int32_t, hn::ScalableTag<To>>(), raw);
                       sizeof(To) == 4) {
    return hn::ConvertTo(kTag<To>, ints);
  } else {
    return hn::PromoteTo(kTag<To>, ints);
  }
}

template <class From>
HWY_INLINE void prefetch_part(const From* row, int64_t first, int64_t end) {
  for (int64_t k = first; k < end; k += 64 / sizeof(From)) __builtin_prefetch(row + k);
}

/// Calls visit(i, row, scale, later) for each id. The rows lie anywhere in memory, so the visitor prefetches the
/// row `later` as it goes.
template <class From, class Visit>
HWY_INLINE void visit_typed(const Atoms& atoms, Atoms::Ids ids, Visit& visit) {
  const int64_t count = std::ssize(ids);
  const int64_t dimension = atoms.dimension;
  const int64_t ahead = std::clamp<int64_t>(12288 / (sizeof(From) * dimension), 1, 16);
  const auto row = [&](int64_t i) { return static_cast<const From*>(atoms.data) + ids[i] * dimension; };
  for (int64_t i = 0; i < std::min(ahead, count); ++i) prefetch_part(row(i), 0, std::min<int64_t>(dimension, 1024));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t later = std::min(i + ahead, count - 1);
    __builtin_prefetch(atoms.scales + ids[later]);
    __builtin_prefetch(row(later) + dimension - 1);
    visit(i, row(i), atoms.scales[ids[i]], row(later));
  }
}

template <class Visit>
HWY_INLINE void visit_rows(const Atoms& atoms, Atoms::Ids ids, Visit visit) {
  with_type(atoms.type, [&](auto zero) HWY_ATTR { visit_typed<decltype(zero)>(atoms, ids, visit); });
}

void load_double(const Atoms& atoms, Atoms::Ids ids, Block<double> out) {
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale, const auto* later) HWY_ATTR {
    prefetch_part(later, 0, dimension);
    double* HWY_RESTRICT to = out.row(i);
    for (int64_t k = 0; k < dimension; ++k) to[k] = scale * row[k];
  });
}

/// Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
HWY_INLINE std::int16_t to_short(float value) {
  return static_cast<std::int16_t>(std::bit_cast<std::int32_t>(value + 0x1.8p23F));
}

void load_short(const Atoms& atoms, Atoms::Ids ids, double step, Block<std::int16_t> out) {
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double scale, const auto* later) HWY_ATTR {
    prefetch_part(later, 0, dimension);
    std::int16_t* HWY_RESTRICT to = out.row(i);
    const auto factor = static_cast<float>(scale / step);
    for (int64_t k = 0; k < dimension; ++k) to[k] = to_short(factor * static_cast<float>(row[k]));
  });
}

void load_unscaled(const Atoms& atoms, Atoms::Ids ids, Block<std::int16_t> out) {
  const int64_t dimension = atoms.dimension;
  visit_rows(atoms, ids, [&](int64_t i, const auto* row, double /*scale*/, const auto* later) HWY_ATTR {
    prefetch_part(later, 0, dimension);
    std::int16_t* HWY_RESTRICT to = out.row(i);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers, not characters
    for (int64_t k = 0; k < dimension; ++k) to[k] = static_cast<std::int16_t>(row[k]);
  });
}

template <class Real, class From>
HWY_INLINE void dot_typed(const Atoms& atoms, Atoms::Ids ids, const Real* vector, double* products) {
  constexpr auto d = kTag<Real>;
  constexpr auto lanes = kLanes<Real>;
  const int64_t dimension = atoms.dimension;
  // The last vector of a row overlaps the one before, where it meets zeros.
  const int64_t last = dimension - lanes;
  const auto ending = last < 0 ? hn::Zero(d)
                               : hn::IfThenZeroElse(hn::FirstN(d, lanes - 1 - (dimension - 1) % lanes),
                                                    hn::LoadU(d, vector + last));
  auto visit = [&](int64_t i, const From* row, double scale, const From* later) HWY_ATTR {
    if (last < 0) {
      __builtin_prefetch(later);
      Real sum = 0;
      for (int64_t k = 0; k < dimension; ++k) sum += row[k] * vector[k];
      products[i] = scale * sum;
      return;
    }
    Vec<Real> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Mul(widen<Real>(row + last), ending)};
    int64_t k = 0;
    for (; k + 3 * lanes < last; k += 4 * lanes) {
      prefetch_part(later + k, 0, 4 * lanes);
      ENSC_UNROLL for (int v = 0; v < 4; ++v) sums[v] =
          hn::MulAdd(widen<Real>(row + k + v * lanes), hn::LoadU(d, vector + k + v * lanes), sums[v]);
    }
    prefetch_part(later, k, dimension);
    for (; k < last; k += lanes) sums[0] = hn::MulAdd(widen<Real>(row + k), hn::LoadU(d, vector + k), sums[0]);
    products[i] = scale * sum_lanes<Real>(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  };
  visit_typed<From>(atoms, ids, visit);
}

void dot_rows(const Atoms& atoms, Atoms::Ids ids, const double* vector, double* products) {
  with_type(atoms.type, [&]<class From>(From) HWY_ATTR { dot_typed<double, From>(atoms, ids, vector, products); });
}

/// A vector of a short row, as pairs of 16-bit values.
template <class From>
HWY_INLINE Vec<std::int32_t> pairs_at(const From* from) {
  const auto raw = hn::LoadU(hn::Rebind<From, hn::ScalableTag<std::int16_t>>(), from);
  if constexpr (sizeof(From) == 2) {
    return hn::BitCast(kTag<std::int32_t>, raw);
  } else {
    return hn::BitCast(kTag<std::int32_t>, hn::PromoteTo(kTag<std::int16_t>, raw));
  }
}

template <class From>
HWY_INLINE void dot_short(const Atoms& atoms, Atoms::Ids ids, const double* vector, std::int16_t* shorts,
                          double* products) {
  constexpr auto lanes = kLanes<std::int16_t>;
  const int64_t dimension = atoms.dimension;
  const double step = std::max(std::sqrt(dot(vector, vector, dimension)), 1e-300) / Atoms::kLongestShortRow;
  const double per_step = 1 / step;
  for (int64_t k = 0; k < dimension; ++k) shorts[k] = to_short(static_cast<float>(per_step * vector[k]));
  // The last vector of a row overlaps the one before, where it meets zeros.
  const int64_t last = dimension - lanes;
  const auto ending = hn::BitCast(
      kTag<std::int32_t>, hn::IfThenZeroElse(hn::FirstN(kTag<std::int16_t>, lanes - 1 - (dimension - 1) % lanes),
                                             hn::LoadU(kTag<std::int16_t>, shorts + last)));
  auto visit = [&](int64_t i, const From* row, double scale, const From* later) HWY_ATTR {
    auto sums = add_pair<false>(hn::Zero(kTag<std::int32_t>), pairs_at(row + last), ending);
    for (int64_t k = 0; k < last; k += lanes) {
      __builtin_prefetch(later + k);
      sums = add_pair<false>(sums, pairs_at(row + k), pairs_at(shorts + k));
    }
    __builtin_prefetch(later + last);
    products[i] = scale * step * sum_lanes<std::int32_t>(sums);
  };
  visit_typed<From>(atoms, ids, visit);
}

void dot_coarsely(const Atoms& atoms, Atoms::Ids ids, const double* vector, CoarseVector& scratch,
                  double* products) {
  with_type(atoms.type, [&]<class From>(From) HWY_ATTR {
    if constexpr (sizeof(From) < 4 && HWY_TARGET != HWY_SCALAR) {
      if (atoms.is_short && atoms.dimension >= kLanes<std::int16_t>)
        return dot_short<From>(atoms, ids, vector, scratch.shorts.data(), products);
    }
    if constexpr (sizeof(From) < 4 || std::is_same_v<From, float>) {
      std::copy_n(vector, atoms.dimension, scratch.floats.data());
      dot_typed<float, From>(atoms, ids, scratch.floats.data(), products);
    } else {
      HWY_NAMESPACE::dot_rows(atoms, ids, vector, products);
    }
  });
}

template <int Count, class From>
HWY_INLINE void subtract_together(const Atoms& atoms, const std::int32_t* ids, const double* weights,
                                  double* vector) {
  constexpr auto d = kTag<double>;
  const From* rows[Count];
  double factors[Count];
  ENSC_UNROLL for (int i = 0; i < Count; ++i) {
    rows[i] = static_cast<const From*>(atoms.data) + ids[i] * atoms.dimension;
    factors[i] = weights[i] * atoms.scales[ids[i]];
  }
  const int64_t dimension = atoms.dimension;
  int64_t k = 0;
  for (; k + kLanes<double> <= dimension; k += kLanes<double>) {
    auto rest = hn::LoadU(d, vector + k);
    ENSC_UNROLL for (int i = 0; i < Count; ++i) rest =
        hn::NegMulAdd(hn::Set(d, factors[i]), widen(rows[i] + k), rest);
    hn::StoreU(rest, d, vector + k);
  }
  for (; k < dimension; ++k) {
    ENSC_UNROLL for (int i = 0; i < Count; ++i) vector[k] -= factors[i] * rows[i][k];
  }
}

void subtract_rows(const Atoms& atoms, Atoms::Ids ids, const double* weights, double* vector) {
  with_type(atoms.type, [&]<class From>(From) HWY_ATTR {
    std::size_t i = 0;
    for (; i + 4 <= ids.size(); i += 4) subtract_together<4, From>(atoms, &ids[i], weights + i, vector);
    for (; i < ids.size(); ++i) subtract_together<1, From>(atoms, &ids[i], weights + i, vector);
  });
}

template <class Real>
HWY_INLINE void multiply_sparse(const Atoms& atoms, Atoms::Ids ids, const Real* columns, Real* out) {
  constexpr auto d = kTag<Real>;
  constexpr int64_t width = 64 / sizeof(Real);
  constexpr int64_t vectors = width / kLanes<Real>;
  constexpr int chains = vectors > 2 ? 2 : 4;
  with_type(atoms.type, [&]<class From>(From) HWY_ATTR {
    const From* values = static_cast<const From*>(atoms.data);
    for (const std::int32_t id : ids) {
      Vec<Real> sums[chains][vectors];
      ENSC_UNROLL for (auto& chain : sums) ENSC_UNROLL for (auto& sum : chain) sum = hn::Zero(d);
      const auto add = [&](int chain, int64_t entry) HWY_ATTR {
        const auto value = hn::Set(d, static_cast<Real>(values[entry]));
        const Real* row = columns + atoms.features[entry] * width;
        ENSC_UNROLL for (int64_t v = 0; v < vectors; ++v) sums[chain][v] =
            hn::MulAdd(value, hn::Load(d, row + v * kLanes<Real>), sums[chain][v]);
      };
      int64_t entry = atoms.offsets[id];
      const int64_t end = atoms.offsets[id + 1];
      for (; entry + chains <= end; entry += chains) {
        ENSC_UNROLL for (int chain = 0; chain < chains; ++chain) add(chain, entry + chain);
      }
      for (; entry < end; ++entry) add(0, entry);
      ENSC_UNROLL for (int64_t v = 0; v < vectors; ++v) {
        ENSC_UNROLL for (int chain = 1; chain < chains; ++chain) sums[0][v] = hn::Add(sums[0][v], sums[chain][v]);
        hn::StoreU(sums[0][v], d, out + v * kLanes<Real>);
      }
      out += width;
    }
  });
}

void multiply_floats(const Atoms& atoms, Atoms::Ids ids, const float* columns, float* out) {
  multiply_sparse(atoms, ids, columns, out);
}
void multiply_doubles(const Atoms& atoms, Atoms::Ids ids, const double* columns, double* out) {
  multiply_sparse(atoms, ids, columns, out);
}

}  // namespace ensc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace ensc {
namespace kernels {
HWY_EXPORT(load_double);
HWY_EXPORT(load_short);
HWY_EXPORT(load_unscaled);
HWY_EXPORT(dot_rows);
HWY_EXPORT(dot_coarsely);
HWY_EXPORT(subtract_rows);
HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
}  // namespace kernels

using namespace kernels;  // NOLINT(google-build-using-namespace): Highway's dispatch takes unqualified names

void Atoms::load(Ids ids, Block<double> out) const {
  if (!is_sparse()) return ENSC_DISPATCH(load_double)(*this, ids, out);
  for (std::int64_t i = 0; i < std::ssize(ids); ++i) {
    std::fill_n(out.row(i), dimension, 0);
    for_each_stored(ids[i], [&](std::int32_t feature, double value) { out(i, feature) = scales[ids[i]] * value; });
  }
}
void Atoms::load(Ids ids, double step, Block<std::int16_t> out) const {
  ENSC_DISPATCH(load_short)(*this, ids, step, out);
}
void Atoms::load_stored(Ids ids, Block<std::int16_t> out) const { ENSC_DISPATCH(load_unscaled)(*this, ids, out); }
void Atoms::dot(Ids ids, const double* vector, double* products) const {
  if (!is_sparse()) return ENSC_DISPATCH(dot_rows)(*this, ids, vector, products);
  with_type(type, [&]<class T>(T) {
    const T* values = static_cast<const T*>(data);
    for (const std::int32_t id : ids) {
      std::array<double, 4> sums{};
      std::int64_t entry = offsets[id];
      for (; entry + 4 <= offsets[id + 1]; entry += 4) {
        ENSC_UNROLL for (int chain = 0; chain < 4; ++chain) sums[chain] +=
            values[entry + chain] * vector[features[entry + chain]];
      }
      for (; entry < offsets[id + 1]; ++entry) sums[0] += values[entry] * vector[features[entry]];
      *products++ = scales[id] * (sums[0] + sums[1] + sums[2] + sums[3]);
    }
  });
}
void Atoms::coarse_dot(Ids ids, const double* vector, CoarseVector& scratch, double* products) const {
  is_sparse() ? dot(ids, vector, products) : ENSC_DISPATCH(dot_coarsely)(*this, ids, vector, scratch, products);
}
void Atoms::subtract(Ids ids, const double* weights, double* vector) const {
  if (!is_sparse()) return ENSC_DISPATCH(subtract_rows)(*this, ids, weights, vector);
  for (const std::int32_t id : ids)
    for_each_stored(id, [vector, factor = *weights++ * scales[id]](std::int32_t feature, double value) {
      vector[feature] -= factor * value;
    });
}
void Atoms::multiply(Ids ids, const float* columns, float* out) const {
  ENSC_DISPATCH(multiply_floats)(*this, ids, columns, out);
}
void Atoms::multiply(Ids ids, const double* columns, double* out) const {
  ENSC_DISPATCH(multiply_doubles)(*this, ids, columns, out);
}

}  // namespace ensc
#endif
