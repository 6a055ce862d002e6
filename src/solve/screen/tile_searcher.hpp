#pragma once

#include "kernels/products.hpp"
#include "solve/screen/regions.hpp"

namespace ensc {

/// Answers a batch of queries in one pass over a screen's tiles.
class TileSearcher final : public Searcher {
 public:
  TileSearcher(const Screen& screen, const std::atomic<bool>& halt)
      : screen_(screen), halt_(halt), regions_(screen) {}

  void search(std::span<Inquiry* const> inquiries) override;

  /// Pairs of a query and a tile that were scored in full, so far.
  [[nodiscard]] Index tiles_scanned() const { return tiles_scanned_; }

 private:
  /// The probes that score the tile at hand in one way.
  struct ProbeList {
    std::vector<kernels::Probe*> probes;
    Index count = 0;
    Index always = 0;  ///< how many of the first are listed for every tile of the group

    [[nodiscard]] std::span<kernels::Probe* const> listed() const { return std::span(probes).first(count); }
    void add(kernels::Probe* probe) { probes[count++] = probe; }
  };

  void start(std::span<Inquiry* const> inquiries);
  void scan_homes();
  void plan();
  void scan_group(Index group);
  void scan_tile(Index number);
  void measure_tile(Index tile, std::span<kernels::Probe* const> probes);
  ProbeList& list_for(Scoring scoring);
  Scan& scan_of(const kernels::Probe* probe) { return scans_[probe - probes_.data()]; }

  const Screen& screen_;
  const std::atomic<bool>& halt_;
  // These three go in step.
  std::vector<Scan> scans_;
  std::vector<kernels::Probe> probes_;
  std::vector<ScanMemory> memories_;
  // Each scan picks its tiles in one of three ways: all, by its peaks, or by its cone.
  std::vector<Scan*> on_all_;
  std::vector<kernels::Probe*> by_peaks_;
  Regions regions_;
  std::array<ProbeList, 2 * kernels::kDepths + 2> lists_;
  Scratch<double> row_memory_;
  Scratch<double> column_memory_;
  Index tiles_scanned_ = 0;
};

}  // namespace ensc
