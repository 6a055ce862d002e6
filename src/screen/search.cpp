#include "screen/search.hpp"

#include <bit>

namespace ensc {
namespace {

using kernels::Cones;
using kernels::kTileAtoms;
using kernels::TileShape;

/// An uncertain search expects the skipped codes to add at most this many standard deviations to a score.
constexpr double kTailDeviations = 1;
/// Bounds the rounding of a float64 score of unit vectors that is kept as a float.
constexpr double kMeasureSlack = 2e-7;

template <class Visit>
void for_each_bit(std::uint32_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

}  // namespace

void Searcher::Active::keep_best() {
  if (hit_count <= query->wanted + query->wanted / 8) return;
  kernels::raise_threshold(*this, query->wanted);
  cut = true;
}

std::uint32_t Searcher::Active::meets(const float* cones) const {
  return kernels::cones_met(cones, {direction.data(), static_cast<std::size_t>(direction.size())},
                            static_cast<float>(level()));
}

/// A fact of an atom near the query, as a length.
float Searcher::typical(const Active& active, TileShape::Fact fact) const {
  const float* tile = screen_.tile(active.query->home / kTileAtoms);
  return tile[fact * kTileAtoms] / tile[TileShape::per_step * kTileAtoms];
}

void Searcher::start(Active& active, const double* transformed) const {
  const Query& query = *active.query;
  const TileShape shape = screen_.quantizer().shape();
  active.code_memory.resize(4 * shape.quads);
  active.unit = screen_.quantizer().make_probe(transformed, active.code_memory.data(), active);
  const double level = query.floor < active.length ? query.floor / active.length : 2;
  active.scoring = Scoring::codes;
  if (!query.certain) {
    active.error_weight = active.length_weight = 0;
    active.tail_weight *=
        static_cast<float>(kTailDeviations / std::sqrt(4 * (shape.quads - shape.prefix_quads) + 1));
  } else if (shape.quads > 0) {
    // A wide margin would leave much of the dictionary to be rechecked alone, where a batch can share the reading.
    const double margin = active.unit.step * (typical(active, TileShape::error) * active.error_weight +
                                              typical(active, TileShape::length) * active.length_weight);
    if ((level > 0 && margin > 0.4 * level) || query.wanted > std::max<Index>(std::ssize(screen_.ids()) / 8, 512)) {
      active.scoring = Scoring::float64;
      active.unit = {1, kMeasureSlack};
    }
  }
  active.threshold = static_cast<float>((level * (1 - 1e-6) - active.unit.slack) / active.unit.step);
  active.hit_count = 0;
  active.hit_limit = std::min(2 * query.wanted, screen_.tiles() * kTileAtoms);
  active.bound_memory.resize(active.hit_limit + 2 * kTileAtoms);
  active.position_memory.resize(active.bound_memory.size());
  active.bounds = active.bound_memory.data();
  active.positions = active.position_memory.data();
  active.cut = active.uses_cones = false;
}

void Searcher::prepare(std::span<Query* const> queries) {
  const Index dimension = screen_.atoms().dimension;
  if (active_.size() < queries.size()) active_.resize(queries.size());
  constexpr Index band = 32;
  for (Index first = 0; first < std::ssize(queries); first += band) {
    Matrix rows(std::min(band, std::ssize(queries) - first), dimension);
    for (Index i = 0; i < rows.rows(); ++i) {
      Active& active = active_[first + i];
      active.query = queries[first + i];
      const double length = active.query->vector.norm();
      active.length = length * screen_.atoms().longest;
      rows.row(i) = active.query->vector * (length > 0 ? 1 / length : 0);
      if (length == 0) rows(i, 0) = 1;  // any direction will do: its threshold is out of reach
      active.direction = rows.row(i).transpose().cast<float>();
    }
    screen_.quantizer().transform_queries(rows);
    for (Index i = 0; i < rows.rows(); ++i) start(active_[first + i], rows.row(i).data());
  }
}

/// Lists the groups that a query must visit besides its home, and decides which filters will pay for it.
void Searcher::plan(Active& active) {
  active.keep_best();
  const TileShape shape = screen_.quantizer().shape();
  const Index groups = screen_.groups();
  const Index home = active.query->home / kGroupAtoms;
  // Testing a cone costs a float product, so where tiles are int8 it must rule out most of a sample of them.
  if (active.level() > 0.25) {
    int met = 0;
    for (const Index third : {1, 2})
      met += std::popcount(active.meets(screen_.tile_cones((home + third * groups / 3) % groups)));
    active.uses_cones = met <= (shape.quads == 0 ? 28 : 6);
  }
  // The prefix rules nothing out when the skipped codes alone could reach the threshold.
  if (active.scoring == Scoring::codes && shape.prefix_quads > 0 &&
      typical(active, TileShape::tail) * active.tail_weight < 0.5F * active.threshold) {
    active.scoring = Scoring::prefix_first;
  }
  for (Index first = 0; first < groups; first += Cones::kCount) {
    for_each_bit(active.uses_cones ? active.meets(screen_.group_cones(first / Cones::kCount)) : 0xFFFFU,
                 [&](int bit) {
                   if (first + bit < groups && first + bit != home) by_group_[first + bit].push_back(&active);
                 });
  }
}

void Searcher::measure_tile(Index tile, std::span<kernels::Probe* const> probes) {
  const Atoms& atoms = screen_.atoms();
  const Range positions = block_range(tile, kTileAtoms, std::ssize(screen_.ids()));
  const auto rows = row_memory_.block(positions.size() + 4, atoms.dimension);
  atoms.load(screen_.ids().subspan(positions.begin, positions.size()), rows);
  std::array<double, 4 * kTileAtoms> scores{};
  for (Index first = 0; first < std::ssize(probes); first += 4) {
    const Index count = std::min<Index>(4, std::ssize(probes) - first);
    const auto queries = rows.part(positions.size(), 0, count, atoms.dimension);
    for (Index i = 0; i < count; ++i)
      std::copy_n(static_cast<Active*>(probes[first + i])->query->vector.data(), atoms.dimension, queries.row(i));
    kernels::row_products(queries, rows.part(0, 0, positions.size(), atoms.dimension),
                          {scores.data(), count, positions.size(), kTileAtoms});
    for (Index i = 0; i < count; ++i) {
      Active& active = *static_cast<Active*>(probes[first + i]);
      const double scale = 1 / active.length;
      for (Index j = 0; j < positions.size(); ++j) {
        active.positions[active.hit_count] = static_cast<Id>(positions.begin + j);
        const float bound = active.bounds[active.hit_count] =
            static_cast<float>(std::abs(scores[i * kTileAtoms + j]) * scale);
        active.hit_count += bound > active.threshold ? 1 : 0;
      }
      if (active.hit_count > active.hit_limit) active.keep_best();
    }
  }
}

void Searcher::scan_tile(Index number, ProbeLists& lists) {
  const TileShape shape = screen_.quantizer().shape();
  const float* next = screen_.tile(number + 1);
  kernels::Tile tile{screen_.tile(number), shape, static_cast<Id>(number * kTileAtoms), next,
                     next + (number + 1 < screen_.tiles() ? shape.cells() : 0)};
  auto& [probes, unsure, precise] = lists;
  if (!precise.empty()) measure_tile(number, precise);
  if (!unsure.empty()) probes.insert(probes.end(), unsure.data(), unsure.data() + kernels::sift_tile(tile, unsure));
  if (!probes.empty() && kernels::scan_tile(tile, probes)) {
    for (kernels::Probe* probe : probes) {
      if (probe->hit_count > probe->hit_limit) static_cast<Active*>(probe)->keep_best();
    }
  }
  tiles_scanned_ += std::ssize(probes) + std::ssize(precise);
  for (auto& list : lists) list.clear();
}

void Searcher::scan_group(Index group) {
  if (by_group_[group].empty()) return;
  const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
  const std::uint32_t present = (1U << tiles.size()) - 1;
  // All the cones first: the branches on their answers would otherwise wait for each.
  met_.clear();
  for (const Active* active : by_group_[group])
    met_.push_back(active->uses_cones ? active->meets(screen_.tile_cones(group)) & present : present);
  for (std::size_t i = 0; i < met_.size(); ++i) {
    kernels::Probe* probe = by_group_[group][i];
    const auto scoring = static_cast<int>(by_group_[group][i]->scoring);
    for_each_bit(met_[i], [&](int slot) { by_tile_[slot][scoring].push_back(probe); });
  }
  by_group_[group].clear();
  for (Index slot = 0; slot < tiles.size(); ++slot) scan_tile(tiles.begin + slot, by_tile_[slot]);
}

void Searcher::answer(Active& active) const {
  active.keep_best();
  Query& query = *active.query;
  query.hits.clear();
  query.unit = active.length * (1 + 2e-6);
  for (Index i = 0; i < active.hit_count; ++i) {
    if (active.positions[i] >= std::ssize(screen_.ids())) continue;
    query.hits.push_back({screen_.ids()[active.positions[i]],
                          static_cast<float>(active.bounds[i] * active.unit.step + active.unit.slack)});
  }
  const double bound = (active.level() + active.unit.slack) * query.unit;
  query.ceiling = active.cut ? std::max(bound, std::nextafter(query.floor, HUGE_VAL)) : query.floor;
}

void Searcher::search(std::span<Query* const> queries) {
  prepare(queries);
  const std::span<Active> batch(active_.data(), queries.size());
  by_group_.resize(screen_.groups());
  for (Active& active : batch) by_group_[active.query->home / kGroupAtoms].push_back(&active);
  for (const Active& active : batch) scan_group(active.query->home / kGroupAtoms);
  if (screen_.groups() > 1) {
    for (Active& active : batch) plan(active);
  }
  for (Index group = 0; group < screen_.groups() && !halt_; ++group) scan_group(group);
  for (Active& active : batch) answer(active);
}

}  // namespace ensc
