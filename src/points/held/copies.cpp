#include "points/held/copies.hpp"

#include <bit>

#include "base/sampling.hpp"
#include "kernels/products.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

constexpr double kCopyDistance = 1e-6;
constexpr Index kKeys = 3;
using Key = std::array<double, kKeys>;

/// The distinct atoms so far, hashed by the grid cell of their keys. A key is the magnitude of a projection onto a
/// unit vector, so the keys of copies differ by at most kCopyDistance.
class DistinctAtoms {
 public:
  DistinctAtoms(const Atoms& atoms, const Key* keys)
      : atoms_(atoms), keys_(keys), heads_(std::bit_ceil<std::size_t>(2 * atoms.count), -1), next_(atoms.count) {}

  /// Returns the atom's first copy, or adds it as distinct.
  Id insert(Id atom) {
    Id first = atom;
    std::array<std::size_t, 1U << kKeys> buckets{};
    for (std::size_t corner = 0; corner < buckets.size(); ++corner) {
      Key key = keys_[atom];
      for (Index k = 0; k < kKeys; ++k) key[k] += ((corner >> k & 1U) != 0 ? 1.01 : -1.01) * kCopyDistance;
      buckets[corner] = bucket(key);
      if (std::count(buckets.begin(), buckets.begin() + corner, buckets[corner]) > 0) continue;
      for (Id other = heads_[buckets[corner]]; other >= 0; other = next_[other]) {
        if (other < first && are_copies(atom, other)) first = other;
      }
    }
    if (first == atom) next_[atom] = std::exchange(heads_[bucket(keys_[atom])], atom);
    return first;
  }

 private:
  [[nodiscard]] std::size_t bucket(const Key& key) const {
    std::uint64_t hash = 0;
    for (const double value : key)
      hash = scramble(hash + static_cast<std::uint64_t>(1 + value / (8 * kCopyDistance)));
    return hash & (heads_.size() - 1);
  }

  [[nodiscard]] bool are_copies(Id one, Id other) const {
    for (Index k = 0; k < kKeys; ++k) {
      if (std::abs(keys_[one][k] - keys_[other][k]) > 1.01 * kCopyDistance) return false;
    }
    const Matrix pair = rows_of(atoms_, std::array{one, other});
    return std::min((pair.row(0) - pair.row(1)).norm(), (pair.row(0) + pair.row(1)).norm()) <= kCopyDistance;
  }

  const Atoms& atoms_;
  const Key* keys_;
  std::vector<Id> heads_;
  std::vector<Id> next_;
};

}  // namespace

Census take_census(const Communicator& comm, const Atoms& atoms) {
  NodeTeam team(comm);
  const auto keys = team.allocate<Key>(atoms.count);
  const Matrix directions = random_matrix(kKeys, atoms.dimension, Random(0)).rowwise().normalized();
  team.for_blocks(atoms.count, 256, [&](Range rows) {
    std::vector<Id> ids(rows.size());
    std::iota(ids.begin(), ids.end(), rows.begin);
    std::vector<double> products(ids.size());
    for (Index k = 0; k < kKeys; ++k) {
      atoms.dot(ids, directions.row(k).data(), products.data());
      for (Index i = 0; i < rows.size(); ++i) keys[ids[i]][k] = std::abs(products[i]);
    }
  });
  auto same_as = team.allocate<Id>(atoms.count);
  team.once([&] {
    DistinctAtoms distinct(atoms, keys.get());
    for (Id atom = 0; atom < atoms.count; ++atom)
      same_as[atom] = atoms.scales[atom] == 0 ? atom : distinct.insert(atom);
  });
  Census census{same_as};
  for (Id atom = 0; atom < atoms.count; ++atom)
    ++(atoms.scales[atom] == 0 ? census.zeros : same_as[atom] == atom ? census.distinct : census.copies);
  return census;
}

}  // namespace ensc
