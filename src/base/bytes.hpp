#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "ensc/types.hpp"

namespace ensc {

/// Appends a plain value, in this machine's byte order.
template <class T>
void put(Bytes& bytes, const T& value) {
  const auto raw = std::as_bytes(std::span(&value, 1));
  bytes.insert(bytes.end(), raw.begin(), raw.end());
}

/// Appends a count and the values.
template <class T>
void put(Bytes& bytes, const std::vector<T>& values) {
  put(bytes, static_cast<std::uint64_t>(values.size()));
  const auto raw = std::as_bytes(std::span(values));
  bytes.insert(bytes.end(), raw.begin(), raw.end());
}

/// Reads back what put() wrote. Throws instead of reading past the end.
class ByteReader {
 public:
  explicit ByteReader(std::span<const std::byte> bytes) : rest_(bytes) {}
  [[nodiscard]] bool empty() const { return rest_.empty(); }

  template <class T>
  T take() {
    T value{};
    require(1, sizeof(T));
    fill(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  template <class T>
  std::vector<T> take_vector() {
    const auto count = take<std::uint64_t>();
    require(count, sizeof(T));
    std::vector<T> values(count);
    fill(std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  void require(std::uint64_t count, std::size_t size) const {
    if (count > rest_.size() / size) fail("a stored record is shorter than it claims");
  }
  void fill(std::span<std::byte> out) {
    std::copy_n(rest_.begin(), out.size(), out.begin());
    rest_ = rest_.subspan(out.size());
  }

  std::span<const std::byte> rest_;
};

}  // namespace ensc
