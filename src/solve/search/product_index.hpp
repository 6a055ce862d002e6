#pragma once

#include "solve/search/gram_table.hpp"
#include "solve/search/search_index.hpp"

namespace ensc {

/// An index that scores every atom: from the table's rows for the query's terms where that is quicker, and
/// otherwise through the sparse atoms, for sixteen queries at a time. Dense atoms need a table, and queries with
/// terms.
class ProductIndex final : public SearchIndex {
 public:
  /// The table, which may be empty, must outlive it.
  ProductIndex(const Atoms& atoms, std::span<const Id> ids, const GramTable& table)
      : SearchIndex(atoms, ids), table_(table) {}

  [[nodiscard]] Abilities abilities() const override;
  [[nodiscard]] std::unique_ptr<Searcher> searcher(const std::atomic<bool>& halt) const override;

 private:
  const GramTable& table_;
};

}  // namespace ensc
