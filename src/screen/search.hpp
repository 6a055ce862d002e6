#pragma once

#include <atomic>
#include <vector>

#include "kernels/products.hpp"
#include "screen/regions.hpp"

namespace ensc {

/// One thread's searches of a screen.
class Searcher {
 public:
  /// Once `halt` is set, searches return early with meaningless answers.
  Searcher(const Screen& screen, const std::atomic<bool>& halt) : screen_(screen), halt_(halt), regions_(screen) {}

  /// Answers all the queries in one pass over the tiles.
  void search(std::span<Query* const> queries);

  /// Pairs of a query and a tile that were scored in full, so far.
  [[nodiscard]] Index tiles_scanned() const { return tiles_scanned_; }

 private:
  void start(std::span<Query* const> queries);
  void scan_homes(std::span<Lookup> batch);
  void plan(std::span<Lookup> batch);
  void scan_group(Index group);
  void scan_tile(Index number);
  void list(Lookup* lookup) { lists_[lookup->scoring()][listed_[lookup->scoring()]++] = lookup; }
  [[nodiscard]] std::span<kernels::Probe* const> listed(int way) const {
    return std::span(lists_[way]).first(listed_[way]);
  }
  void measure_tile(Index tile, std::span<kernels::Probe* const> probes);

  const Screen& screen_;
  const std::atomic<bool>& halt_;
  std::vector<Lookup> lookups_;
  // Each lookup picks its tiles in one of three ways: all, by its memory, or by its cone.
  std::vector<Lookup*> plain_;
  std::vector<Lookup*> remembering_;
  Regions regions_;
  // The probes for the tile at hand, by their way of scoring.
  std::array<std::vector<kernels::Probe*>, Lookup::ways> lists_;
  std::array<Index, Lookup::ways> listed_{};
  Scratch<double> row_memory_;
  Index tiles_scanned_ = 0;
};

}  // namespace ensc
