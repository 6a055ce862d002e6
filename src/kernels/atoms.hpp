#pragma once

#include <cstdint>
#include <span>

#include "kernels/dense.hpp"

namespace ensc {

/// The types that a dictionary may be held in, narrowest first.
enum class Stored { uint8, int8, uint16, int16, int32, float32, float64 };
constexpr int kStoredTypes = 7;

/// Calls `action` with a zero of the C++ type.
template <class Action>
decltype(auto) with_type(Stored type, Action&& action) {
  switch (type) {
    case Stored::uint8:
      return action(std::uint8_t{});
    case Stored::int8:
      return action(std::int8_t{});
    case Stored::uint16:
      return action(std::uint16_t{});
    case Stored::int16:
      return action(std::int16_t{});
    case Stored::int32:
      return action(std::int32_t{});
    case Stored::float32:
      return action(float{});
    default:
      return action(double{});
  }
}

inline std::int64_t bytes_of(Stored type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

/// A view of vectors kept in a narrow type: atom i is scales[i] times row i of the data.
struct Atoms {
  const void* data = nullptr;
  Stored type = Stored::float64;
  std::int64_t count = 0;
  std::int64_t dimension = 0;
  const double* scales = nullptr;
  double longest = 1;  ///< no atom is longer

  using Ids = std::span<const std::int32_t>;

  /// Row i of `out` becomes atom ids[i].
  void load(Ids ids, kernels::Block<double> out) const;
  /// The same, rounded to whole multiples of `step`, which must leave them within 16 bits.
  void load(Ids ids, double step, kernels::Block<std::int16_t> out) const;
  /// products[i] = atom ids[i] . vector, in float64.
  void dot(Ids ids, const double* vector, double* products) const;
  /// The same, in float32 where that is quicker.
  void rough_dot(Ids ids, const double* vector, double* products) const;
  /// vector -= the sum of weights[i] * atom ids[i], in float64.
  void subtract(Ids ids, const double* weights, double* vector) const;
};

}  // namespace ensc
