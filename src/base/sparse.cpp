#include "base/sparse.hpp"

#include <algorithm>
#include <numeric>

#include "base/small_sort.hpp"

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
  std::vector<Id> order;
  std::vector<Id> columns;
  std::vector<double> values;
  Index kept = 0;
  for (Index i = 0, from = 0; i < matrix.rows(); ++i) {
    const auto count = static_cast<Id>(matrix.offsets[i + 1] - from);
    if (count > std::ssize(order)) {
      order.resize(count);
      columns.resize(count);
      values.resize(count);
    }
    for (Id entry = 0; entry < count; ++entry, ++from) {
      order[entry] = entry;
      columns[entry] = matrix.indices[from];
      values[entry] = matrix.values[from];
    }
    const auto row = std::span(order).first(count);
    sort_by(row, [&](Id entry) { return columns[entry]; });
    Id last = -1;
    std::array<double, 2> sum{};  // nothing, and the last entry: a choice with no branch
    for (const Id entry : row) {
      const int repeated = std::exchange(last, columns[entry]) == columns[entry] ? 1 : 0;
      kept += 1 - repeated;
      matrix.indices[kept - 1] = last;
      matrix.values[kept - 1] = sum[1] = sum[repeated] + values[entry];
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
