#pragma once

#include <atomic>
#include <optional>

#include "kernels/atoms.hpp"
#include "solve/search/query.hpp"

namespace ensc {

/// One thread's searches of an index.
class Searcher {
 public:
  virtual ~Searcher() = default;
  /// Answers each inquiry's query.
  virtual void search(std::span<Inquiry* const> inquiries) = 0;
};

/// Atoms made ready for searching. Threads share it.
///
/// It certifies its hits among its own ids(), which may be only part of the dictionary. A solution is exact over
/// those.
class SearchIndex {
 public:
  /// What a solver's policy may count on, for speed.
  struct Abilities {
    bool estimates = false;  ///< are quicker than certain searches; otherwise they are answered with certainty
    bool sharp = false;      ///< bounds are as good as coarse products
    /// Rechecking this many near misses costs little beside a search. Nothing if a lower floor slows the search
    /// itself.
    std::optional<Index> reserve;
    /// Larger batches of queries gain nothing.
    Index batch = std::numeric_limits<Index>::max();
  };

  /// `ids` must outlive it.
  SearchIndex(const Atoms& atoms, std::span<const Id> ids) : atoms_(atoms), ids_(ids) {}
  virtual ~SearchIndex() = default;

  [[nodiscard]] const Atoms& atoms() const { return atoms_; }
  [[nodiscard]] std::span<const Id> ids() const { return ids_; }
  [[nodiscard]] virtual Abilities abilities() const = 0;
  /// Once `halt` is set, its searches may return early with meaningless answers.
  [[nodiscard]] virtual std::unique_ptr<Searcher> searcher(const std::atomic<bool>& halt) const = 0;

 private:
  Atoms atoms_;
  std::span<const Id> ids_;
};

}  // namespace ensc
