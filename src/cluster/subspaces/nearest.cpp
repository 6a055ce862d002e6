#include "cluster/subspaces/nearest.hpp"

#include <mutex>

#include "kernels/atom_products.hpp"
#include "parallel/partition.hpp"

namespace ensc {

Matrix nearest_distances(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids,
                         std::span<const Id> probes, Index count) {
  const Matrix probe_rows = rows_of(atoms, probes);
  const Partition partition(comm, std::ssize(ids));
  Matrix cosines = Matrix::Zero(std::ssize(probes), count);  // each row is a heap, with its least first
  std::mutex mutex;
  partition.for_blocks(comm, [&](Range block) {
    const auto others = ids.subspan(partition.mine().begin + block.begin, block.size());
    const Matrix products = products_with(atoms, others, probe_rows).cwiseAbs();
    const std::scoped_lock lock(mutex);
    for (Index probe = 0; probe < products.rows(); ++probe) {
      const std::span heap(cosines.row(probe).data(), count);
      for (Index i = 0; i < block.size(); ++i) {
        if (products(probe, i) <= heap[0] || others[i] == probes[probe]) continue;
        std::ranges::pop_heap(heap, std::greater());
        heap.back() = products(probe, i);
        std::ranges::push_heap(heap, std::greater());
      }
    }
  });
  for (auto row : cosines.rowwise()) {
    std::vector<double> all = comm.gather(std::vector(row.begin(), row.end()));
    std::ranges::partial_sort(all, all.begin() + count, std::greater());
    std::transform(all.begin(), all.begin() + count, row.begin(), distance_at);
  }
  return cosines;
}

}  // namespace ensc
