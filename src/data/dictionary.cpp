#include "data/dictionary.hpp"

#include <atomic>
#include <bit>
#include <optional>

#include "comm/node_team.hpp"
#include "data/missing.hpp"
#include "data/survey.hpp"

namespace ensc {
namespace {

/// The screen's integer sums and the dense steps around them stop making sense past this.
constexpr Index kMostDimensions = 1'000'000;

Stored narrowest(std::uint64_t unfit_types) { return static_cast<Stored>(std::countr_one(unfit_types)); }

/// Scales a row by a power of two, which is exact, so that its peak is near 1. Returns the exponent taken out.
template <class T>
int remove_exponent(std::span<T> row) {
  if constexpr (std::is_floating_point_v<T>) {
    const T peak = Eigen::Map<Eigen::Vector<T, Eigen::Dynamic>>(row.data(), std::ssize(row)).cwiseAbs().maxCoeff();
    const int exponent = peak > 0 ? std::ilogb(peak) : 0;
    if (std::abs(exponent) < 30) return 0;
    for (T& value : row) value = std::scalbn(value, -exponent);
    return exponent;
  }
  return 0;
}

}  // namespace

std::string_view name_of(Stored type) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "int32", "float32", "float64"};
  return names[static_cast<int>(type)];
}

Dictionary load_dictionary(const Communicator& comm, const PointSource& source, const LoadOptions& options) {
  require_supported_shape(source);
  NodeTeam team(comm);
  Dictionary dictionary;
  Atoms& atoms = dictionary.atoms;
  atoms.count = source.points();
  atoms.dimension = source.features() + (options.spare_column ? 1 : 0);
  const auto reserve = [&](Stored type) {
    const Index value_bytes = bytes_of(type);
    dictionary.need = options.other_need + budget::dictionary(atoms.count, atoms.dimension, value_bytes);
    require_memory(comm, dictionary.need, options.remedy);
    return value_bytes;
  };
  std::uint64_t unfit = options.spare_column ? (1U << static_cast<int>(Stored::float64)) - 1 : 0;
  reserve(narrowest(unfit));
  if (atoms.dimension > kMostDimensions)
    refuse("{} has {} features, past the limit of {} that can be held; {}", source.name(), source.features(),
           kMostDimensions, options.remedy);
  std::optional<Piece> first;
  Survey of_first;
  comm.together([&] {
    if (comm.is_root()) unfit |= (of_first = survey(source, first.emplace(source.read(0)))).unfit_types;
  });
  comm.merge({&unfit, 1});
  std::atomic<std::uint64_t> hash;
  std::optional<MissingValues> missing;
  do {
    atoms.type = narrowest(unfit);
    dictionary.values.reset();
    const Index value_bytes = reserve(atoms.type);
    dictionary.values = team.allocate<std::byte>(atoms.count * atoms.dimension * value_bytes);
    hash = 0;
    missing.emplace(source);
    team.for_each(source.pieces(), [&](Index number) {
      const bool at_hand = number == 0 && first;
      Piece piece = at_hand ? *std::exchange(first, std::nullopt) : source.read(number);
      const Survey found = at_hand ? of_first : survey(source, piece);
      hash += found.hash;
      if (found.has_missing && comm.node_leader() == 0) missing->count(piece);
      if (found.has_missing) clear_missing(piece);
      std::atomic_ref(unfit) |= found.unfit_types;
      if (narrowest(std::atomic_ref(unfit)) != atoms.type) return;
      with_type(atoms.type, [&]<class T>(T) {
        piece.for_each_entry([values = static_cast<T*>(dictionary.values.get()), width = atoms.dimension](
                                 Index point, Index feature, double value) {
          values[point * width + feature] = static_cast<T>(value);
        });
      });
    });
    comm.merge({&unfit, 1});
  } while (narrowest(unfit) != atoms.type);
  atoms.data = dictionary.values.get();
  comm.together([&] { source.require_unchanged(); });
  const auto hashes = comm.gather(std::vector{std::pair{comm.node_leader(), hash.load()}});
  std::uint64_t of_node = 0;
  for (const auto& [leader, part] : hashes) of_node += leader == comm.node_leader() ? part : 0;
  if (!comm.agree_on(of_node)) refuse("{} differs between nodes; give them all the same file", source.name());
  dictionary.identity = identity_of(source, of_node);
  dictionary.missing = missing->points(comm);
  return dictionary;
}

void set_scales(const Communicator& comm, Dictionary& dictionary, bool unit_length) {
  NodeTeam team(comm);
  Atoms& atoms = dictionary.atoms;
  dictionary.scales = team.allocate<double>(atoms.count);
  atoms.scales = dictionary.scales.get();
  std::atomic<double> longest = 0;
  team.for_blocks(atoms.count, 1024, [&](Range rows) {
    with_type(atoms.type, [&]<class T>(T) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        const std::span row(static_cast<T*>(dictionary.values.get()) + i * atoms.dimension, atoms.dimension);
        const int exponent = remove_exponent(row);
        // One order of summation for all types, so that the type that holds the values changes no bit.
        std::array<double, 4> squares{};
        for (Index k = 0; k < atoms.dimension; ++k) squares[k % 4] += static_cast<double>(row[k]) * row[k];
        const double stored = std::sqrt(squares[0] + squares[1] + squares[2] + squares[3]);
        const double length = unit_length ? 1 : std::scalbn(stored, exponent);
        dictionary.scales[i] = stored == 0 || length < 1e-100 ? 0
                               : unit_length                  ? 1 / stored
                                                              : std::scalbn(1.0, exponent);
        for (double seen = longest; seen < length && stored > 0 && !longest.compare_exchange_weak(seen, length);) {
        }
      }
    });
  });
  atoms.longest = comm.max(longest);
}

}  // namespace ensc
