#pragma once

#include "parallel/communicator.hpp"

namespace ensc {

/// Collective. Every rank's rows, in rank order.
inline SparseRows gather_rows(const Communicator& comm, const SparseRows& own) {
  SparseRows all{{0}, comm.gather(own.indices), comm.gather(own.values)};
  std::vector<Index> sizes(own.rows());
  for (Index i = 0; i < own.rows(); ++i) sizes[i] = std::ssize(own.indices_of(i));
  for (const Index size : comm.gather(sizes)) all.offsets.push_back(all.offsets.back() + size);
  return all;
}

}  // namespace ensc
