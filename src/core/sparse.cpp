#include "core/sparse.hpp"

#include <algorithm>
#include <numeric>

namespace ensc {
namespace {

/// A counting sort. `visit_all(visit)` calls visit(row, column, value) for the same entries each time.
template <class VisitAll>
SparseRows bucket_by_row(Index rows, VisitAll visit_all) {
  SparseRows matrix;
  matrix.offsets.assign(rows + 2, 0);
  visit_all([&](Index row, Id, double) { ++matrix.offsets[row + 2]; });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.indices.resize(matrix.offsets.back());
  matrix.values.resize(matrix.offsets.back());
  visit_all([&](Index row, Id column, double value) {
    const Index place = matrix.offsets[row + 1]++;
    matrix.indices[place] = column;
    matrix.values[place] = value;
  });
  matrix.offsets.pop_back();
  return matrix;
}

}  // namespace

SparseRows assemble(std::span<const Entry> entries, Range range) {
  SparseRows matrix = bucket_by_row(range.size(), [&](auto visit) {
    for (const Entry& entry : entries) visit(entry.row - range.begin, entry.column, entry.value);
  });
  std::vector<std::pair<Id, double>> row;
  Index kept = 0;
  for (Index i = 0, from = 0; i < matrix.rows(); ++i) {
    row.clear();
    for (; from < matrix.offsets[i + 1]; ++from) row.emplace_back(matrix.indices[from], matrix.values[from]);
    if (!std::ranges::is_sorted(row)) std::ranges::sort(row);
    for (const auto& [column, value] : row) {
      if (kept > matrix.offsets[i] && matrix.indices[kept - 1] == column) {
        matrix.values[kept - 1] += value;
      } else {
        matrix.indices[kept] = column;
        matrix.values[kept++] = value;
      }
    }
    matrix.offsets[i + 1] = kept;
  }
  matrix.indices.resize(kept);
  matrix.values.resize(kept);
  return matrix;
}

SparseRows transposed(const SparseRows& matrix, Index columns) {
  return bucket_by_row(columns, [&](auto visit) {
    for (Id i = 0; i < matrix.rows(); ++i) {
      for (Index entry = matrix.offsets[i]; entry < matrix.offsets[i + 1]; ++entry)
        visit(matrix.indices[entry], i, matrix.values[entry]);
    }
  });
}

}  // namespace ensc
