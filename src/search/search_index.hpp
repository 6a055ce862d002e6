#pragma once

#include <atomic>
#include <optional>

#include "kernels/atoms.hpp"
#include "search/neighbourhoods.hpp"
#include "search/query.hpp"

namespace ensc {

/// One thread's searches of an index.
class Searcher {
 public:
  virtual ~Searcher() = default;
  /// Answers each inquiry's query.
  virtual void search(std::span<Inquiry* const> inquiries) = 0;
};

/// Calls visit(cell, inquiries) for each cell that is the home of some, or once for all if the search is not local.
template <class Visit>
void for_each_cell(std::span<Inquiry* const> inquiries, const Neighbourhoods* local, Visit visit) {
  if (local == nullptr) return visit(0, inquiries);
  const auto cell_of = [](const Inquiry* inquiry) { return Neighbourhoods::cell_of(inquiry->query.home); };
  std::vector<Inquiry*> sorted(inquiries.begin(), inquiries.end());
  std::ranges::sort(sorted, {}, cell_of);
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto end = std::ranges::upper_bound(first, sorted.end(), cell_of(*first), {}, cell_of);
    visit(cell_of(*first), std::span<Inquiry* const>(first, end));
    first = end;
  }
}

/// Atoms made ready for searching. Threads share it.
///
/// It certifies its hits among its own ids(), which may be only part of the dictionary, or among those in the
/// query's neighbourhood. A solution is exact over those.
class SearchIndex {
 public:
  /// What a solver's policy may count on, for speed.
  struct Abilities {
    bool estimates = false;  ///< are quicker than certain searches; otherwise they are answered with certainty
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
  /// With `local`, a query searches only the neighbourhood of its home. Once `halt` is set, its searches may return
  /// early with meaningless answers.
  [[nodiscard]] virtual std::unique_ptr<Searcher> searcher(const std::atomic<bool>& halt,
                                                           const Neighbourhoods* local) const = 0;

 private:
  Atoms atoms_;
  std::span<const Id> ids_;
};

}  // namespace ensc
