#include "points/source/survey.hpp"

#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

/// Zero for a zero, so that sparse and dense files agree. All missing values are alike.
std::uint64_t hash_of(Index point, Index feature, double value) {
  const auto place = static_cast<std::uint64_t>(point << 31U | feature) * 0x9e3779b97f4a7c15U;
  const std::uint64_t bits = std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value);
  return scramble(bits + place) & -static_cast<std::uint64_t>(value != 0);
}

std::uint64_t hash_of(const Piece& piece) {
  std::uint64_t sum = 0;
  piece.for_each_entry([&](Index point, Index feature, double value) { sum += hash_of(point, feature, value); });
  return sum;
}

}  // namespace

void require_supported_shape(const PointSource& source) {
  constexpr Index most = std::numeric_limits<Id>::max() - 1024;
  if (source.points() == 0 || source.features() == 0) {
    refuse("{} is empty: it has {} points of {} features; give a matrix that holds data", source.name(),
           source.points(), source.features());
  }
  if (source.points() > most || source.features() > most) {
    refuse(
        "{} has {} points of {} features, past the limit of {} for either; cluster a sample, then predict the rest "
        "in parts",
        source.name(), source.points(), source.features(), most);
  }
}

Survey survey(const PointSource& source, const Piece& piece) {
  std::uint64_t hash = 0;
  Index nonzeros = 0;
  double low = 0;
  double high = 0;
  bool whole = true;
  bool single = true;
  bool has_missing = false;
  piece.for_each_entry([&](Index point, Index feature, double value) {
    hash += hash_of(point, feature, value);
    if (!std::isfinite(value)) {
      if (has_missing = true; std::isnan(value)) return;
      refuse("{}: point {} has the value {} in feature {} (both counted from 0); remove or fill in such values",
             source.name(), point, value, feature);
    }
    nonzeros += value != 0 ? 1 : 0;
    low = std::min(low, value);
    high = std::max(high, value);
    constexpr double shifter = 0x1.8p52;  // adding it rounds to a whole number
    whole &= (value + shifter) - shifter == value;
    single &= static_cast<float>(value) == value;
  });
  Survey found;
  found.hash = hash;
  found.nonzeros = nonzeros;
  found.has_missing = has_missing;
  for (int type = 0; type < kStoredTypes; ++type) {
    const bool fits = with_type(static_cast<Stored>(type), [&]<class T>(T) {
      if (std::is_floating_point_v<T>) return single || sizeof(T) == 8;
      return whole && low >= std::numeric_limits<T>::lowest() && high <= std::numeric_limits<T>::max();
    });
    found.unfit_types |= fits ? 0 : 1U << type;
  }
  return found;
}

std::uint64_t identity_of(const PointSource& source, std::uint64_t summed_hashes) {
  return scramble(summed_hashes + scramble(source.points() << 31U | source.features()));
}

std::uint64_t identity_of(const Communicator& comm, const PointSource& source) {
  require_supported_shape(source);
  std::atomic<std::uint64_t> hash = 0;
  comm.share(source.pieces(), [&](Index number) { hash += hash_of(source.read(number)); });
  return identity_of(comm, source, hash);
}

void require_same_on_nodes(const Communicator& comm, const PointSource& source) {
  require_supported_shape(source);
  NodeTeam team(comm);
  const auto hash = team.allocate<std::uint64_t>(1);
  team.for_each(source.pieces(), [&](Index number) { std::atomic_ref(hash[0]) += hash_of(source.read(number)); });
  require_same_on_nodes(comm, source, hash[0]);
}

void require_same_on_nodes(const Communicator& comm, const PointSource& source, std::uint64_t hash) {
  if (!comm.agree_on(identity_of(source, hash)))
    refuse("{} differs between nodes; give them all the same file", source.name());
}

std::uint64_t identity_of(const Communicator& comm, const PointSource& source, std::uint64_t own_hashes) {
  const auto hashes = comm.gather(std::vector{own_hashes});
  return identity_of(source, std::reduce(hashes.begin(), hashes.end()));
}

}  // namespace ensc
