#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "base/range.hpp"

namespace ensc {

template <class T>
using SharedArray = std::shared_ptr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

/// Workers that share memory and build one structure in it. Every call is collective.
class Team {
 public:
  virtual ~Team() = default;

  /// Calls `work` once for each of `count` items, on some member. All writes are visible to all on return.
  virtual void for_each(std::int64_t count, const std::function<void(std::int64_t)>& work) = 0;

  void for_blocks(std::int64_t total, std::int64_t size, const std::function<void(Range)>& work) {
    for_each(divide_up(total, size), [&](std::int64_t block) { work(block_range(block, size, total)); });
  }
  void once(const std::function<void()>& work) {
    for_each(1, [&](std::int64_t) { work(); });
  }

  /// Zeroed, cache-aligned memory that all members see.
  template <class T>
  SharedArray<T> allocate(std::int64_t count) {
    return std::static_pointer_cast<typename SharedArray<T>::element_type[]>(  // NOLINT(modernize-avoid-c-arrays)
        allocate_bytes(std::max<std::int64_t>(count, 1) * sizeof(T)));
  }

 private:
  virtual std::shared_ptr<void> allocate_bytes(std::size_t bytes) = 0;
};

/// The calling thread alone.
class LoneTeam final : public Team {
 public:
  void for_each(std::int64_t count, const std::function<void(std::int64_t)>& work) override {
    for (std::int64_t item = 0; item < count; ++item) work(item);
  }

 private:
  std::shared_ptr<void> allocate_bytes(std::size_t bytes) override {
    // Aligned by hand, since glibc seldom reuses a freed block for another aligned one, and its heap would only
    // grow.
    constexpr std::size_t line = 64;
    const auto memory = std::make_shared<std::vector<std::byte>>(bytes + line);
    void* start = memory->data();
    std::size_t room = memory->size();
    return {memory, std::align(line, bytes, start, room)};
  }
};

}  // namespace ensc
