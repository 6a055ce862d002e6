#include "cluster/graph/neighbours.hpp"

#include "base/sparse.hpp"

namespace ensc {
namespace {

struct Match {
  float product = 0;
  Id row = -1;
  bool operator<(const Match& other) const {
    return product != other.product ? product > other.product : row < other.row;
  }
};

/// One rank's rows on their way round.
struct Visitors {
  Index first = 0;
  SparseRows rows;
  std::vector<Match> best;  // `count` per row, best first

  void pass_on(const Communicator& comm) {
    std::vector<Bytes> outgoing(comm.size());
    Bytes& bytes = outgoing[(comm.rank() + 1) % comm.size()];
    put(bytes, first);
    put(bytes, rows.offsets);
    put(bytes, rows.indices);
    put(bytes, rows.values);
    put(bytes, best);
    *this = {};
    const Bytes incoming = comm.exchange(std::move(outgoing));
    ByteReader reader(incoming);
    *this = {reader.take<Index>(),
             {reader.take_vector<Index>(), reader.take_vector<Id>(), reader.take_vector<double>()},
             reader.take_vector<Match>()};
  }
};

/// One thread's memory for meetings. The products are zero between them.
struct Meeting {
  std::vector<double> products;
  std::vector<Id> touched{};
};

/// Offers each of this rank's rows to one visitor. `users` lists, for each column, the rows that have it.
void meet(const SparseRows& users, Range mine, const Visitors& visitors, Index visitor, std::span<Match> best,
          Meeting& meeting) {
  auto& [products, touched] = meeting;
  Index count = 0;
  for (Index entry = visitors.rows.offsets[visitor]; entry < visitors.rows.offsets[visitor + 1]; ++entry) {
    const auto rows = users.indices_of(visitors.rows.indices[entry]);
    const double* values = users.values_of(visitors.rows.indices[entry]).data();
    const double weight = visitors.rows.values[entry];
    if (touched.size() < count + rows.size()) touched.resize(2 * (count + rows.size()));
    Id* list = touched.data();
    double* sums = products.data();
    for (const Id row : rows) {
      list[count] = row;
      count += sums[row] == 0 ? 1 : 0;
      sums[row] += weight * *values++;
    }
  }
  for (const Id row : std::span(touched).first(count)) {
    const Match match{static_cast<float>(std::exchange(products[row], 0)), static_cast<Id>(mine.begin + row)};
    if (!(match < best.back()) || match.row == visitors.first + visitor) continue;
    const auto place = std::upper_bound(best.begin(), best.end() - 1, match);
    std::shift_right(place, best.end(), 1);
    *place = match;
  }
}

}  // namespace

SparseRows nearest_rows(const Communicator& comm, const Partition& partition, const SparseRows& rows, Index count) {
  count = std::min(count, partition.rows());
  SparseRows users;
  Visitors visitors;
  comm.together([&] {
    users = transposed(rows, partition.rows());
    visitors = {partition.mine().begin, rows, std::vector<Match>(rows.rows() * count)};
  });
  for (int stop = 0; stop < comm.size(); ++stop) {
    const Index band =
        std::max(visitors.rows.rows() / 256, Partition::kBlock);  // long enough to pay for its memory
    comm.for_each(divide_up(visitors.rows.rows(), band), [&](Index number) {
      Meeting meeting{std::vector<double>(partition.mine().size())};
      const Range some = block_range(number, band, visitors.rows.rows());
      for (Index visitor = some.begin; visitor < some.end; ++visitor)
        meet(users, partition.mine(), visitors, visitor, std::span(visitors.best).subspan(visitor * count, count),
             meeting);
    });
    if (comm.size() > 1) visitors.pass_on(comm);
  }
  std::vector<Entry> links;
  for (Index i = 0; i < std::ssize(visitors.best); ++i) {
    if (visitors.best[i].row >= 0) links.push_back({static_cast<Id>(i / count), visitors.best[i].row, 1});
  }
  return assemble(links, {0, rows.rows()});
}

}  // namespace ensc
