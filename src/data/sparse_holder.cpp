#include "data/sparse_holder.hpp"

#include <numeric>

#include "comm/distribute.hpp"
#include "comm/node_team.hpp"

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

void SparseHolder::fill(const Communicator& comm, Dictionary& dictionary) {
  Atoms& atoms = dictionary.atoms;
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
  dictionary.offsets = team.allocate<Index>(atoms.count + 1);
  dictionary.features = team.allocate<Id>(total);
  dictionary.values = team.allocate<std::byte>(total * bytes_of(atoms.type));
  comm.together([&] {
    for (Index i = 1; i <= own.rows(); ++i) dictionary.offsets[partition.mine().begin + i] = first + own.offsets[i];
    std::ranges::copy(own.indices, dictionary.features.get() + first);
    with_type(atoms.type, [&]<class T>(T) {
      std::ranges::transform(own.values, static_cast<T*>(dictionary.values.get()) + first,
                             [](double value) { return static_cast<T>(value); });
    });
  });
  comm.merge_nodes(dictionary.offsets.get(), (atoms.count + 1) * Index{sizeof(Index)});
  comm.merge_nodes(dictionary.features.get(), total * Index{sizeof(Id)});
  comm.merge_nodes(dictionary.values.get(), total * bytes_of(atoms.type));
  atoms.offsets = dictionary.offsets.get();
  atoms.features = dictionary.features.get();
}

}  // namespace ensc
