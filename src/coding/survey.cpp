#include "coding/survey.hpp"

#include <bit>
#include <limits>

#include "core/fail.hpp"
#include "core/random.hpp"

namespace ensc {

void require_supported_shape(const PointSource& source) {
  constexpr Index most = std::numeric_limits<Id>::max() - 1024;
  if (source.points() == 0 || source.features() == 0) {
    refuse("{} is empty: it has {} points of {} features; give a matrix that holds data", source.name(),
           source.points(), source.features());
  }
  if (source.points() > most || source.features() > most) {
    refuse(
        "{} has {} points of {} features, past the limit of {} for either; cluster a sample, then use `ensc "
        "predict` on parts",
        source.name(), source.points(), source.features(), most);
  }
}

Survey survey(const PointSource& source, const Piece& piece) {
  std::uint64_t hash = 0;
  double low = 0;
  double high = 0;
  bool whole = true;
  bool single = true;
  piece.for_each_entry([&](Index point, Index feature, double value) {
    if (!std::isfinite(value)) {
      refuse("{}: point {} has the value {} in feature {} (both counted from 0); remove or fill in such values",
             source.name(), point, value, feature);
    }
    low = std::min(low, value);
    high = std::max(high, value);
    constexpr double shifter = 0x1.8p52;  // adding it rounds to a whole number
    whole &= (value + shifter) - shifter == value;
    single &= static_cast<float>(value) == value;
    const auto place = static_cast<std::uint64_t>(point << 31U | feature) * 0x9e3779b97f4a7c15U;
    hash += scramble(std::bit_cast<std::uint64_t>(value) + place) & -static_cast<std::uint64_t>(value != 0);
  });
  Survey found;
  found.hash = hash;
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

}  // namespace ensc
