#include "points/held/points.hpp"

#include <atomic>
#include <bit>
#include <mutex>
#include <optional>

#include "parallel/node_team.hpp"
#include "points/held/sparse_holder.hpp"
#include "points/source/missing.hpp"
#include "points/source/survey.hpp"

namespace ensc {
namespace {

/// The screen's integer sums and the dense steps around them stop making sense past this.
constexpr Index kMostDimensions = 1'000'000;

/// Points are held sparsely if they are this long, and at most one value in so many is not zero.
constexpr Index kLeastSparseDimension = 1000;
constexpr Index kValuesPerNonzero = 8;

Stored narrowest(std::uint64_t unfit_types) { return static_cast<Stored>(std::countr_one(unfit_types)); }

/// Scales a row by a power of two, which is exact, so that its peak is near 1. Returns the exponent taken out.
template <class T>
int remove_exponent(std::span<T> row) {
  if constexpr (std::is_floating_point_v<T>) {
    if (row.empty()) return 0;
    const T peak = Eigen::Map<Eigen::Vector<T, Eigen::Dynamic>>(row.data(), std::ssize(row)).cwiseAbs().maxCoeff();
    const int exponent = peak > 0 ? std::ilogb(peak) : 0;
    if (std::abs(exponent) < 30) return 0;
    for (T& value : row) value = std::scalbn(value, -exponent);
    return exponent;
  }
  return 0;
}

/// How the values are held.
struct Form {
  Stored type = Stored::uint8;
  bool sparse = false;
  bool operator==(const Form&) const = default;
};

class Loader {
 public:
  Loader(const Communicator& comm, const PointSource& source, const LoadOptions& options)
      : comm_(comm), source_(source), options_(options) {
    atoms().count = source.points();
    atoms().dimension = source.features() + (options.spare_column ? 1 : 0);
    unfit_ = options.spare_column ? (1U << static_cast<int>(Stored::float64)) - 1 : 0;
    nonzeros_ = source.stored_values().value_or(std::numeric_limits<Index>::max());
  }

  Points load() {
    if (atoms().dimension > kMostDimensions)
      refuse("{} has {} features, past the limit of {} that can be held; {}", source_.name(), source_.features(),
             kMostDimensions, options_.remedy);
    reserve(form());
    look_at_first();
    for (std::optional<Form> held; held != form();) read(held.emplace(form()));
    comm_.together([&] { source_.require_unchanged(); });
    return std::move(points_);
  }

 private:
  Atoms& atoms() { return points_.atoms; }
  [[nodiscard]] Index most_sparse_values() const {
    const bool may_be_sparse = !options_.spare_column && source_.features() >= kLeastSparseDimension;
    return may_be_sparse ? source_.points() * source_.features() / kValuesPerNonzero : -1;
  }
  [[nodiscard]] Form form() const { return {narrowest(unfit_), nonzeros_ <= most_sparse_values()}; }

  void reserve(Form form) {
    constexpr double entry_in_transit = 32;
    const double count = real(atoms().count);
    points_.need =
        options_.later_need(form.sparse) +
        (form.sparse
             ? MemoryNeed{3 * kDoubleBytes * count + kEntryBytes * real(nonzeros_),
                          entry_in_transit * real(nonzeros_) / comm_.size()}
             : MemoryNeed{count * (real(atoms().dimension) * real(bytes_of(form.type)) + 2 * kDoubleBytes), 0});
    require_memory(comm_, points_.need, options_.remedy);
  }

  /// Every node reads the first piece, to guess the form, and to see that they all cut the source alike.
  void look_at_first() {
    Survey found;
    comm_.together([&] {
      if (comm_.node_rank() == 0) found = survey(source_, first_.emplace(source_.read(0)));
    });
    const auto all = comm_.gather(std::vector{found});
    require_same_on_nodes(comm_, source_, all[comm_.node_leader()].hash);
    of_first_ = all[0];
    unfit_ |= of_first_.unfit_types;
    const Index entries = comm_.total(comm_.is_root() ? first_->points.size() * first_->features.size() : 0);
    if (!source_.stored_values())
      nonzeros_ = static_cast<Index>(static_cast<double>(of_first_.nonzeros) / static_cast<double>(entries) *
                                     static_cast<double>(source_.points() * source_.features()));
  }

  void store_densely(const Piece& piece) {
    with_type(atoms().type, [&]<class T>(T) {
      piece.for_each_entry([values = static_cast<T*>(points_.values.get()), width = atoms().dimension](
                               Index point, Index feature, double value) {
        values[point * width + feature] = static_cast<T>(value);
      });
    });
  }

  /// Holds the values in this form, unless they turn out to need another.
  void read(Form held) {
    atoms().type = held.type;
    points_.values.reset();
    reserve(held);
    const Index bytes = held.sparse ? 0 : atoms().count * atoms().dimension * bytes_of(held.type);
    points_.values = NodeTeam(comm_).allocate<std::byte>(round_up(bytes, 8));
    std::atomic<std::uint64_t> hash = 0;
    std::atomic<Index> nonzeros = 0;
    MissingValues missing(source_);
    SparseHolder holder;
    comm_.share(source_.pieces(), [&](Index number) {
      const bool at_hand = number == 0 && first_;
      Piece piece = at_hand ? *std::exchange(first_, std::nullopt) : source_.read(number);
      const Survey found = at_hand ? of_first_ : survey(source_, piece);
      hash += found.hash;
      if (found.has_missing) missing.count(piece);
      if (found.has_missing) clear_missing(piece);
      std::atomic_ref(unfit_) |= found.unfit_types;
      const bool stays_sparse = (nonzeros += found.nonzeros) <= most_sparse_values();
      if (held.sparse && stays_sparse) holder.add(piece);
      if (!held.sparse && narrowest(std::atomic_ref(unfit_)) == held.type) store_densely(piece);
    });
    comm_.merge({&unfit_, 1});
    nonzeros_ = comm_.total(nonzeros);
    points_.identity = identity_of(comm_, source_, hash);
    points_.missing = missing.points(comm_);
    if (form() != held) return;
    held.sparse ? holder.fill(comm_, points_) : comm_.merge_nodes(points_.values.get(), bytes);
    atoms().data = points_.values.get();
  }

  const Communicator& comm_;
  const PointSource& source_;
  const LoadOptions& options_;
  Points points_;
  std::uint64_t unfit_ = 0;
  Index nonzeros_ = 0;  // a guess, until all is read
  std::optional<Piece> first_;
  Survey of_first_;
};

}  // namespace

std::string_view name_of(Stored type) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "int32", "float32", "float64"};
  return names[static_cast<int>(type)];
}

Points hold_points(const Communicator& comm, const PointSource& source, const LoadOptions& options) {
  require_supported_shape(source);
  return Loader(comm, source, options).load();
}

void set_scales(const Communicator& comm, Points& points, bool unit_length) {
  NodeTeam team(comm);
  Atoms& atoms = points.atoms;
  points.scales = team.allocate<double>(atoms.count);
  points.lengths = team.allocate<double>(atoms.count);
  atoms.scales = points.scales.get();

  std::atomic<double> longest = 0;
  std::atomic<bool> are_short = !atoms.is_sparse() && bytes_of(atoms.type) <= 2;
  team.for_blocks(atoms.count, 1024, [&](Range rows) {
    with_type(atoms.type, [&]<class T>(T) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        const std::span row(static_cast<T*>(points.values.get()) + atoms.start_of(i),
                            atoms.start_of(i + 1) - atoms.start_of(i));
        const int exponent = remove_exponent(row);
        // One order of summation for all types, so that the type that holds the values changes no bit.
        std::array<double, 4> squares{};
        for (Index k = 0; k < std::ssize(row); ++k) squares[k % 4] += static_cast<double>(row[k]) * row[k];
        const double stored = std::sqrt(squares[0] + squares[1] + squares[2] + squares[3]);
        if (stored > Atoms::kLongestShortRow) are_short = false;
        points.lengths[i] = std::min(std::scalbn(stored, exponent), std::numeric_limits<double>::max());
        const double length = unit_length ? 1 : std::scalbn(stored, exponent);
        points.scales[i] = stored == 0 || length < 1e-100 ? 0
                           : unit_length                  ? 1 / stored
                                                          : std::scalbn(1.0, exponent);
        for (double seen = longest; seen < length && stored > 0 && !longest.compare_exchange_weak(seen, length);) {
        }
      }
    });
  });
  atoms.longest = comm.max(longest);
  atoms.is_short = comm.total(are_short ? 0 : 1) == 0;
}

}  // namespace ensc
