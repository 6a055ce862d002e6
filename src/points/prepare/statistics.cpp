#include "points/prepare/statistics.hpp"

#include <bit>
#include <mutex>

namespace ensc {
namespace {

/// An integer in the same order as the number, so that ranks can take maxima exactly. It is its own inverse.
Index ordered(Index bits) { return bits < 0 ? bits ^ std::numeric_limits<Index>::max() : bits; }
Index ordered(double value) { return ordered(std::bit_cast<Index>(value)); }

/// Calls visit(line, value) for each nonzero, one piece at a time.
template <class Visit>
void for_each_nonzero(const Communicator& comm, const PointSource& source, bool by_point, Visit visit) {
  std::mutex mutex;
  comm.share(source.pieces(), [&](Index number) {
    const Piece piece = source.read(number);
    const std::lock_guard lock(mutex);
    piece.for_each_entry([&](Index point, Index feature, double value) {
      if (value != 0) visit(by_point ? point : feature, value);
    });
  });
}

/// Each line has `length` values. They are added in fixed point, within the range that a first pass finds.
Moments moments_of(const Communicator& comm, const PointSource& source, bool by_point, Index length) {
  const Index lines = by_point ? source.points() : source.features();
  std::vector<Index> counts(lines);
  std::vector<Index> extremes(2 * lines, ordered(-HUGE_VAL));  // the greatest value, and negated value
  for_each_nonzero(comm, source, by_point, [&](Index line, double value) {
    ++counts[line];
    extremes[2 * line] = std::max(extremes[2 * line], ordered(value));
    extremes[2 * line + 1] = std::max(extremes[2 * line + 1], ordered(-value));
  });
  comm.sum(counts);
  comm.max(extremes);
  Moments moments{Vector(lines), Vector(lines), Vector(lines), Vector(lines)};
  Vector centres(lines);
  Vector units(lines);
  for (Index line = 0; line < lines; ++line) {
    const auto extreme = [&](Index side) {
      return std::max(std::bit_cast<double>(ordered(extremes[2 * line + side])),
                      counts[line] < length ? 0.0 : std::numeric_limits<double>::lowest());
    };
    moments.least[line] = -extreme(1);
    moments.nonzeros[line] = static_cast<double>(counts[line]);
    centres[line] = std::clamp(0.0, -extreme(1), extreme(0));  // so that zeros add nothing
    units[line] =
        std::scalbn(1.0, std::ilogb(std::max({extreme(0) - centres[line], extreme(1) + centres[line], 1e-300})));
  }
  const double steps = std::scalbn(1.0, 60 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length))));
  std::vector<Index> sums(2 * lines);
  for_each_nonzero(comm, source, by_point, [&](Index line, double value) {
    const double scaled = (value - centres[line]) / units[line];
    sums[2 * line] += static_cast<Index>(steps * scaled);
    sums[2 * line + 1] += static_cast<Index>(steps * scaled * scaled);
  });
  comm.sum(sums);
  for (Index line = 0; line < lines; ++line) {
    const auto mean = [&](Index power) {
      return static_cast<double>(sums[2 * line + power - 1]) / steps / static_cast<double>(length);
    };
    moments.means[line] = centres[line] + units[line] * mean(1);
    moments.deviations[line] = units[line] * std::sqrt(std::max(mean(2) - mean(1) * mean(1), 0.0));
  }
  return moments;
}

}  // namespace

Moments point_moments(const Communicator& comm, const PointSource& source) {
  return moments_of(comm, source, true, source.features());
}

Moments feature_moments(const Communicator& comm, const PointSource& source, Index points) {
  return moments_of(comm, source, false, points);
}

}  // namespace ensc
