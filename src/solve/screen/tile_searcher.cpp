#include "solve/screen/tile_searcher.hpp"

namespace ensc {

using kernels::kDepths;
using kernels::kTileAtoms;

using Kind = Scoring::Kind;

TileSearcher::ProbeList& TileSearcher::list_for(Scoring scoring) {
  switch (scoring.kind) {
    case Kind::full:
      return lists_[0];
    case Kind::float64:
      return lists_[1];
    case Kind::estimate:
      return lists_[2 + scoring.depth];
    default:
      return lists_[2 + kDepths + scoring.depth];
  }
}

void TileSearcher::start(std::span<Inquiry* const> inquiries) {
  if (probes_.size() < inquiries.size()) {
    probes_.resize(inquiries.size());
    memories_.resize(inquiries.size());
    for (ProbeList& list : lists_) list.probes.resize(inquiries.size() + 1);
  }
  scans_.clear();
  const Index dimension = screen_.atoms().dimension;
  const Index band = std::clamp<Index>(tuning::kQueryBandValues / dimension, 4, 256);
  for (int depth = 0; depth <= kDepths; ++depth) {
    std::vector<Inquiry*> alike;
    std::ranges::copy_if(inquiries, std::back_inserter(alike),
                         [&](const Inquiry* inquiry) { return Scan::depth_of(screen_, inquiry->query) == depth; });
    for (Index first = 0; first < std::ssize(alike); first += band) {
      Matrix rows(std::min(band, std::ssize(alike) - first), dimension);
      Vector norms(rows.rows());
      for (Index i = 0; i < rows.rows(); ++i) {
        const Vector& vector = alike[first + i]->query.vector;
        norms[i] = vector.norm();
        rows.row(i) = vector * (norms[i] > 0 ? 1 / norms[i] : 0);
        if (norms[i] == 0) rows(i, 0) = 1;  // any direction will do: its threshold is out of reach
      }
      screen_.quantizer().transform_queries(rows, depth);
      for (Index i = 0; i < rows.rows(); ++i) {
        const Scan::Direction direction{{rows.row(i).data(), static_cast<std::size_t>(rows.cols())}, norms[i]};
        scans_.emplace_back(screen_, *alike[first + i], direction, probes_[scans_.size()],
                            memories_[scans_.size()]);
      }
    }
  }
}

void TileSearcher::measure_tile(Index tile, std::span<kernels::Probe* const> probes) {
  const Atoms& atoms = screen_.atoms();
  const Range positions = block_range(tile, kTileAtoms, std::ssize(screen_.ids()));
  const auto rows = row_memory_.block(positions.size(), atoms.dimension);
  atoms.load(screen_.ids().subspan(positions.begin, positions.size()), rows);
  const auto columns = column_memory_.block(atoms.dimension, kTileAtoms);
  for (Index k = 0; k < atoms.dimension; ++k) {
    for (Index j = 0; j < kTileAtoms; ++j) columns(k, j) = j < rows.rows ? rows(j, k) : 0;
  }
  constexpr Index together = 16;
  std::array<const double*, together> queries;
  alignas(64) std::array<double, together * kTileAtoms> scores;
  std::array<double, together> peaks;
  for (Index first = 0; first < std::ssize(probes); first += together) {
    const Index count = std::min(together, std::ssize(probes) - first);
    for (Index i = 0; i < count; ++i) queries[i] = scan_of(probes[first + i]).query().vector.data();
    kernels::products_and_peaks(std::span(queries).first(count), columns,
                                {scores.data(), count, kTileAtoms, kTileAtoms}, peaks.data());
    for (Index i = 0; i < count; ++i)
      scan_of(probes[first + i])
          .add_products(std::span(scores).subspan(i * kTileAtoms, positions.size()), peaks[i], positions.begin);
  }
}

/// Scores a tile for the listed probes. Those that pass a prefilter join the list for the full score.
void TileSearcher::scan_tile(Index number) {
  const kernels::TileShape& shape = screen_.quantizer().shape();
  const float* next = screen_.tile(number + 1);
  kernels::Tile tile{screen_.tile(number), shape, static_cast<Id>(number * kTileAtoms), next,
                     next + (number + 1 < screen_.tiles() ? shape.cells() : 0)};
  const auto measured = list_for({Kind::float64}).listed();
  if (!measured.empty()) measure_tile(number, measured);
  ProbeList& full = list_for({Kind::full});
  for (int depth = 0; depth < kDepths; ++depth) {
    if (const auto probes = list_for({Kind::prefilter, depth}).listed(); !probes.empty())
      full.count += kernels::prefilter_tile(tile, depth, probes, &full.probes[full.count]);
  }
  for (int depth = kDepths; depth >= 0; --depth) {
    const auto probes = (depth == kDepths ? full : list_for({Kind::estimate, depth})).listed();
    if (probes.empty() || !kernels::scan_tile(tile, depth, probes)) continue;
    for (const kernels::Probe* probe : probes) {
      if (probe->hit_count > probe->hit_limit) scan_of(probe).keep_best();
    }
  }
  tiles_scanned_ += full.count + std::ssize(measured);
}

/// A query with no floor gets its first threshold from its home group.
void TileSearcher::scan_homes() {
  std::vector<Scan*> waiting;
  for (Scan& scan : scans_) {
    if (scan.home_group() >= 0) waiting.push_back(&scan);
  }
  while (!waiting.empty()) {
    const Index group = waiting.back()->home_group();
    const auto here = std::partition(waiting.begin(), waiting.end(),
                                     [&](const Scan* scan) { return scan->home_group() != group; });
    for (ProbeList& list : lists_) list.count = 0;
    for (const Scan* scan : std::span(here, waiting.end())) list_for(scan->scoring()).add(scan->probe());
    const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
    for (Index tile = tiles.begin; tile < tiles.end; ++tile) scan_tile(tile);
    waiting.erase(here, waiting.end());
  }
}

void TileSearcher::plan() {
  on_all_.clear();
  by_peaks_.clear();
  std::vector<Scan*> others;
  for (Scan& scan : scans_) {
    if (screen_.groups() == 1 && scan.home_group() == 0) continue;
    scan.narrow();
    scan.goes_by_peaks() ? by_peaks_.push_back(scan.probe()) : others.push_back(&scan);
  }
  regions_.choose(others, on_all_);
}

void TileSearcher::scan_group(Index group) {
  for (ProbeList& list : lists_) list.count = 0;
  for (const Scan* scan : on_all_) {
    if (scan->home_group() != group) list_for(scan->scoring()).add(scan->probe());
  }
  for (ProbeList& list : lists_) list.always = list.count;
  regions_.test(group);
  ProbeList& full = list_for({Kind::full});
  const Range tiles = block_range(group, kGroupTiles, screen_.tiles());
  for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
    for (ProbeList& list : lists_) list.count = list.always;
    kernels::Probe** next = &full.probes[full.count];
    for (kernels::Probe* probe : by_peaks_) {  // with no branch to mispredict
      *next = probe;
      next += probe->peaks[tile] > probe->threshold ? 1 : 0;
    }
    full.count = next - full.probes.data();

    regions_.for_each_meeting(tile - tiles.begin,
                              [&](const Scan* scan) { list_for(scan->scoring()).add(scan->probe()); });
    scan_tile(tile);
  }
}

void TileSearcher::search(std::span<Inquiry* const> inquiries) {
  start(inquiries);
  scan_homes();
  plan();
  for (Index group = 0; group < screen_.groups() && !halt_; ++group) scan_group(group);
  for (Scan& scan : scans_) scan.answer();
}

}  // namespace ensc
