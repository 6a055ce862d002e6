#include "screen/search.hpp"

namespace ensc {

using kernels::kDepths;
using kernels::kTileAtoms;

void Searcher::start(std::span<Query* const> queries) {
  const Index dimension = screen_.atoms().dimension;
  const Index band = std::clamp<Index>(32768 / dimension, 4, 256);  // rows that stay in cache
  auto lookup = lookups_.begin();
  for (int depth = 0; depth <= kDepths; ++depth) {
    std::vector<Query*> alike;
    std::ranges::copy_if(queries, std::back_inserter(alike),
                         [&](const Query* query) { return Lookup::depth_of(query->aim) == depth; });
    for (Index first = 0; first < std::ssize(alike); first += band) {
      Matrix rows(std::min(band, std::ssize(alike) - first), dimension);
      Vector norms(rows.rows());
      for (Index i = 0; i < rows.rows(); ++i) {
        norms[i] = alike[first + i]->vector.norm();
        rows.row(i) = alike[first + i]->vector * (norms[i] > 0 ? 1 / norms[i] : 0);
        if (norms[i] == 0) rows(i, 0) = 1;  // any direction will do: its threshold is out of reach
      }
      screen_.quantizer().transform_queries(rows, depth);
      for (Index i = 0; i < rows.rows(); ++i)
        (lookup++)->start(screen_, *alike[first + i], {rows.row(i).data(), static_cast<std::size_t>(rows.cols())},
                          norms[i]);
    }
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
      std::copy_n(static_cast<Lookup*>(probes[first + i])->query().vector.data(), atoms.dimension, queries.row(i));
    kernels::row_products(queries, rows.part(0, 0, positions.size(), atoms.dimension),
                          {scores.data(), count, positions.size(), kTileAtoms});
    for (Index i = 0; i < count; ++i)
      static_cast<Lookup*>(probes[first + i])
          ->add_products(std::span(scores).subspan(i * kTileAtoms, positions.size()), positions.begin);
  }
}

/// Scores a tile for the listed probes. Those that pass a sift join the list for the whole score.
void Searcher::scan_tile(Index number) {
  const kernels::TileShape& shape = screen_.quantizer().shape();
  const float* next = screen_.tile(number + 1);
  kernels::Tile tile{screen_.tile(number), shape, static_cast<Id>(number * kTileAtoms), next,
                     next + (number + 1 < screen_.tiles() ? shape.cells() : 0)};
  if (listed_[Lookup::float64] > 0) measure_tile(number, listed(Lookup::float64));
  Index& whole = listed_[Lookup::whole];
  for (int depth = 0; depth < kDepths; ++depth) {
    if (const auto probes = listed(Lookup::sift_first + depth); !probes.empty())
      whole += kernels::sift_tile(tile, depth, probes, &lists_[Lookup::whole][whole]);
  }
  for (int depth = kDepths; depth >= 0; --depth) {
    const auto probes = listed(Lookup::estimate + depth);
    if (probes.empty() || !kernels::scan_tile(tile, depth, probes)) continue;
    for (kernels::Probe* probe : probes) {
      if (probe->hit_count > probe->hit_limit) static_cast<Lookup*>(probe)->keep_best();
    }
  }
  tiles_scanned_ += whole + listed_[Lookup::float64];
}

/// A query with no floor gets its first threshold from its home group.
void Searcher::scan_homes(std::span<Lookup> batch) {
  std::vector<Lookup*> waiting;
  for (Lookup& lookup : batch) {
    if (lookup.home_group() >= 0) waiting.push_back(&lookup);
  }
  while (!waiting.empty()) {
    const Index group = waiting.back()->home_group();
    const auto here = std::partition(waiting.begin(), waiting.end(),
                                     [&](const Lookup* lookup) { return lookup->home_group() != group; });
    listed_ = {};
    for (Lookup* lookup : std::span(here, waiting.end())) list(lookup);
    const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
    for (Index tile = tiles.begin; tile < tiles.end; ++tile) scan_tile(tile);
    waiting.erase(here, waiting.end());
  }
}

void Searcher::plan(std::span<Lookup> batch) {
  plain_.clear();
  remembering_.clear();
  std::vector<Lookup*> others;
  for (Lookup& lookup : batch) {
    if (screen_.groups() == 1 && lookup.home_group() == 0) continue;
    lookup.narrow();
    (lookup.remembers() ? remembering_ : others).push_back(&lookup);
  }
  regions_.choose(others, plain_);
}

void Searcher::scan_group(Index group) {
  listed_ = {};
  for (Lookup* lookup : plain_) {
    if (lookup->home_group() != group) list(lookup);
  }
  const auto plain = listed_;
  regions_.test(group);
  const bool one_way = !screen_.quantizer().shape().has_codes();
  const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
  for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
    listed_ = plain;
    kernels::Probe** next = &lists_[Lookup::whole][plain[Lookup::whole]];
    for (Lookup* lookup : remembering_) {
      *next = lookup;
      next += lookup->may_hit(tile) ? 1 : 0;
    }
    if (one_way) regions_.for_each_meeting(tile - tiles.begin, [&](Lookup* lookup) { *next++ = lookup; });
    listed_[Lookup::whole] = next - lists_[Lookup::whole].data();
    if (!one_way) regions_.for_each_meeting(tile - tiles.begin, [&](Lookup* lookup) { list(lookup); });
    scan_tile(tile);
  }
}

void Searcher::search(std::span<Query* const> queries) {
  if (lookups_.size() < queries.size()) {
    lookups_.resize(queries.size());
    for (auto& list : lists_) list.resize(queries.size() + 1);
  }
  const std::span<Lookup> batch(lookups_.data(), queries.size());
  start(queries);
  scan_homes(batch);
  plan(batch);
  for (Index group = 0; group < screen_.groups() && !halt_; ++group) scan_group(group);
  for (Lookup& lookup : batch) lookup.answer();
}

}  // namespace ensc
