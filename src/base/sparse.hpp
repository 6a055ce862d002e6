#pragma once

#include "base/range.hpp"
#include "ensc/types.hpp"

namespace ensc {

struct Entry {
  Id row;
  Id column;
  double value;
};

/// The rows of `range`, from entries in any order. Repeated entries are added, in the order given.
SparseRows assemble(std::span<const Entry> entries, Range range);

SparseRows transposed(const SparseRows& matrix, Index columns);

}  // namespace ensc
