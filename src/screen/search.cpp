#include "screen/search.hpp"

#include <bit>

namespace ensc {
namespace {

using kernels::Cones;

/// An uncertain search expects the skipped codes to add at most this many standard deviations to a score.
constexpr double kTailDeviations = 1;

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

void Searcher::prepare(std::span<Query* const> queries) {
  const Quantizer& quantizer = screen_.quantizer();
  const kernels::TileShape shape = quantizer.shape();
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
      // A zero query takes any direction: its threshold below is out of reach.
      rows.row(i) = length > 0 ? Vector(active.query->vector * (1 / length)) : Vector::Unit(dimension, 0);
      active.direction = rows.row(i).transpose().cast<float>();
    }
    quantizer.transform_queries(rows);
    for (Index i = 0; i < rows.rows(); ++i) {
      Active& active = active_[first + i];
      active.code_memory.resize(4 * shape.quads);
      active.unit = quantizer.make_probe(rows.row(i).data(), active.code_memory.data(), active);
      const double level = active.query->floor < active.length ? active.query->floor / active.length : 2;
      active.threshold = static_cast<float>((level * (1 - 1e-6) - active.unit.slack) / active.unit.step);
      if (!active.query->certain) {
        active.error_weight = active.length_weight = 0;
        active.tail_weight *=
            static_cast<float>(kTailDeviations / std::sqrt(4 * (shape.quads - shape.prefix_quads) + 1));
      }
      active.hit_count = 0;
      active.hit_limit = std::min(2 * active.query->wanted, screen_.tiles() * kernels::kTileAtoms);
      active.bound_memory.resize(active.hit_limit + 2 * kernels::kTileAtoms);
      active.position_memory.resize(active.bound_memory.size());
      active.bounds = active.bound_memory.data();
      active.positions = active.position_memory.data();
      active.cut = active.uses_cones = active.uses_prefix = false;
    }
  }
}

/// Lists the groups that a query must visit besides its home, and decides which filters will pay for it.
void Searcher::plan(Active& active) {
  active.keep_best();
  const Index groups = screen_.groups();
  const Index home = active.query->home / kGroupAtoms;
  const std::span<const float> direction(active.direction.data(), active.direction.size());
  const auto level = static_cast<float>(active.level());
  // Testing a cone costs a float product, so where tiles are int8 it must rule out most of them.
  if (level > 0.25F) {
    int met = 0;
    for (const Index third : {1, 2})
      met += std::popcount(
          kernels::cones_met(screen_.tile_cones((home + third * groups / 3) % groups), direction, level));
    active.uses_cones = met <= (screen_.quantizer().shape().quads == 0 ? 28 : 6);
  }
  // The prefix rules nothing out when the skipped codes alone could reach the threshold.
  const float* tile = screen_.tile(active.query->home / kernels::kTileAtoms);
  using Shape = kernels::TileShape;
  const float tail = tile[Shape::tail * kernels::kTileAtoms] / tile[Shape::per_step * kernels::kTileAtoms];
  active.uses_prefix =
      screen_.quantizer().shape().prefix_quads > 0 && tail * active.tail_weight < 0.5F * active.threshold;
  for (Index first = 0; first < groups; first += Cones::kCount) {
    const auto bits = active.uses_cones
                          ? kernels::cones_met(screen_.group_cones(first / Cones::kCount), direction, level)
                          : 0xFFFFU;
    for_each_bit(bits, [&](int bit) {
      if (first + bit < groups && first + bit != home) by_group_[first + bit].push_back(&active);
    });
  }
}

void Searcher::scan_group(Index group) {
  if (by_group_[group].empty()) return;
  const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
  const std::uint32_t present = (1U << tiles.size()) - 1;
  for (Active* active : by_group_[group]) {
    const std::span<const float> direction(active->direction.data(), active->direction.size());
    const auto met = active->uses_cones ? kernels::cones_met(screen_.tile_cones(group), direction,
                                                             static_cast<float>(active->level()))
                                        : present;
    auto& lists = active->uses_prefix ? to_sift_ : to_scan_;
    for_each_bit(met & present, [&](int slot) { lists[slot].push_back(active); });
  }
  by_group_[group].clear();
  const kernels::TileShape shape = screen_.quantizer().shape();
  for (Index slot = 0; slot < tiles.size(); ++slot) {
    const Index number = tiles.begin + slot;
    const float* next = screen_.tile(number + 1);
    kernels::Tile tile{screen_.tile(number), shape, static_cast<Id>(number * kernels::kTileAtoms), next,
                       next + (number + 1 < screen_.tiles() ? shape.cells() : 0)};
    auto& probes = to_scan_[slot];
    if (auto& unsure = to_sift_[slot]; !unsure.empty()) {
      unsure.resize(kernels::sift_tile(tile, unsure));
      probes.insert(probes.end(), unsure.begin(), unsure.end());
      unsure.clear();
    }
    if (!probes.empty() && kernels::scan_tile(tile, probes)) {
      for (kernels::Probe* probe : probes) {
        if (probe->hit_count > probe->hit_limit) static_cast<Active*>(probe)->keep_best();
      }
    }
    tiles_scanned_ += std::ssize(probes);
    probes.clear();
  }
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
