#include "points/held/sparse_holder.hpp"

#include <numeric>

#include "parallel/distribute.hpp"
#include "parallel/node_team.hpp"

namespace ensc {

void SparseHolder::add(const Piece& piece) {
  std::vector<Entry> entries;
  entries.reserve(piece.sparse.values.size());
  piece.for_each_entry([&](Index point, Index feature, double value) {
    if (value != 0) entries.push_back({static_cast<Id>(point), static_cast<Id>(feature), value});
  });
  const std::lock_guard lock(mutex_);
  parts_.push_back(std::move(entries));
}

void SparseHolder::fill(const Communicator& comm, Points& points) {
  Atoms& atoms = points.atoms;
  const Partition partition(comm, atoms.count);
  int passes = 0;
  const SparseRows own = distribute(comm, partition, [&](auto emit) {
    ++passes;
    for (std::vector<Entry>& part : parts_) {
      for (const Entry& entry : part) emit(entry.row, entry.column, entry.value);
      if (passes == 2) part = std::vector<Entry>();
    }
  });
  const std::vector<Index> counts = comm.gather(std::vector{std::ssize(own.values)});
  const Index first = std::reduce(counts.begin(), counts.begin() + comm.rank());
  const Index total = round_up(std::reduce(counts.begin(), counts.end()), 8);
  NodeTeam team(comm);
  points.offsets = team.allocate<Index>(atoms.count + 1);
  points.features = team.allocate<Id>(total);
  points.values = team.allocate<std::byte>(total * bytes_of(atoms.type));
  comm.together([&] {
    for (Index i = 1; i <= own.rows(); ++i) points.offsets[partition.mine().begin + i] = first + own.offsets[i];
    std::ranges::copy(own.indices, points.features.get() + first);
    with_type(atoms.type, [&]<class T>(T) {
      std::ranges::transform(own.values, static_cast<T*>(points.values.get()) + first,
                             [](double value) { return static_cast<T>(value); });
    });
  });
  comm.merge_nodes(points.offsets.get(), (atoms.count + 1) * Index{sizeof(Index)});
  comm.merge_nodes(points.features.get(), total * Index{sizeof(Id)});
  comm.merge_nodes(points.values.get(), total * bytes_of(atoms.type));
  atoms.offsets = points.offsets.get();
  atoms.features = points.features.get();
}

}  // namespace ensc
