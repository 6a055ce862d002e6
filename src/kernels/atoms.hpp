#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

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

/// Room for a vector in fewer bits.
struct CoarseVector {
  explicit CoarseVector(std::int64_t dimension) : floats(dimension), shorts(dimension) {}

  std::vector<float> floats;
  std::vector<std::int16_t> shorts;
};

/// A view of vectors kept in a narrow type: atom i is scales[i] times row i of the data, which is dense or sparse.
struct Atoms {
  static constexpr double kLongestShortRow = 32767;
  /// How many atoms ahead to prefetch, in a loop that reads each once.
  static constexpr std::int64_t kPrefetchAhead = 6;

  const void* data = nullptr;
  Stored type = Stored::float64;
  std::int64_t count = 0;
  std::int64_t dimension = 0;
  const double* scales = nullptr;
  double longest = 1;  ///< no atom is longer
  /// The rows are dense whole numbers, no longer than kLongestShortRow, so their products are exact in 32 bits.
  bool is_short = false;

  /// If it is sparse, row i has the values from offsets[i] to offsets[i + 1], for these ascending features.
  const std::int64_t* offsets = nullptr;
  const std::int32_t* features = nullptr;

  using Ids = std::span<const std::int32_t>;

  [[nodiscard]] bool is_sparse() const { return offsets != nullptr; }
  /// Where a row's values start.
  [[nodiscard]] std::int64_t start_of(std::int64_t id) const { return is_sparse() ? offsets[id] : id * dimension; }
  [[nodiscard]] std::int64_t stored_values() const { return start_of(count); }
  /// Calls visit(feature, value) for each value that a row holds, without its scale.
  template <class Visit>
  void for_each_stored(std::int32_t id, Visit visit) const {
    with_type(type, [&]<class T>(T) {
      const T* values = static_cast<const T*>(data);
      for (std::int64_t first = start_of(id), end = start_of(id + 1), entry = first; entry < end; ++entry)
        visit(is_sparse() ? features[entry] : static_cast<std::int32_t>(entry - first),
              static_cast<double>(values[entry]));
    });
  }

  /// Row i of `out` becomes atom ids[i].
  void load(Ids ids, kernels::Block<double> out) const;
  /// The same for dense atoms, rounded to whole multiples of `step`, which must leave them within 16 bits.
  void load(Ids ids, double step, kernels::Block<std::int16_t> out) const;
  /// Short atoms, without their scales.
  void load_stored(Ids ids, kernels::Block<std::int16_t> out) const;
  /// products[i] = atom ids[i] . vector, in float64.
  void dot(Ids ids, const double* vector, double* products) const;
  /// The same, in 16 or 32 bits where that is quicker.
  void coarse_dot(Ids ids, const double* vector, CoarseVector& scratch, double* products) const;
  /// vector -= the sum of weights[i] * atom ids[i], in float64.
  void subtract(Ids ids, const double* weights, double* vector) const;
  /// out = the sparse atoms, without their scales, times `columns`, whose aligned rows fill a cache line.
  void multiply(Ids ids, const float* columns, float* out) const;
  void multiply(Ids ids, const double* columns, double* out) const;

  /// Starts to fetch a dense atom, or the beginning of a long one, into cache.
  void prefetch(std::int32_t id) const {
    constexpr std::int64_t line = 64;
    constexpr std::int64_t most = 1024;
    const std::int64_t bytes = dimension * bytes_of(type);
    const char* row = static_cast<const char*>(data) + id * bytes;
    for (std::int64_t at = 0; at < std::min(bytes + line - 1, most); at += line)
      __builtin_prefetch(row + std::min(at, bytes - 1));
  }
  /// A dense row, without its scale. Plain code, so that every processor gets the same bits.
  void copy_stored(std::int32_t id, float* out) const {
    with_type(type, [&]<class T>(T) { std::copy_n(static_cast<const T*>(data) + id * dimension, dimension, out); });
  }
};

}  // namespace ensc
