#pragma once

#include "solve/screen/screen.hpp"

namespace ensc {

/// How a scan scores a tile.
struct Scoring {
  enum class Kind {
    estimate,   ///< by the codes up to `depth`
    prefilter,  ///< in full, unless a bound from the codes up to `depth` rules the tile out
    full,       ///< by all the codes
    float64     ///< by the atoms themselves. Its probe holds each cosine less 1, which tells apart those near 1.
  };
  Kind kind = Kind::full;
  int depth = kernels::kDepths;
};

/// The memory that a scan's probe points into. It serves many scans in turn.
struct ScanMemory {
  ProbeCodes codes;
  std::vector<float> bounds;
  std::vector<Id> positions;
};

/// One query's pass over the tiles: its rising threshold, and the hits that its probe has gathered.
class Scan {
 public:
  /// How many codes a query reads.
  static int depth_of(const Screen& screen, const Query& query);

  /// A query's direction, from Quantizer::transform_queries(), and its length.
  struct Direction {
    std::span<const double> transformed;
    double norm;
  };
  /// Sets the probe up.
  Scan(const Screen& screen, Inquiry& inquiry, Direction direction, kernels::Probe& probe, ScanMemory& memory);

  /// Takes the hits so far into account, to skip more of the tiles that remain.
  void narrow();
  /// Cuts the hits to about the wanted number.
  void keep_best();
  /// Takes the float64 products with the atoms from `first_position` on, and their largest magnitude.
  void add_products(std::span<const double> products, double peak, Index first_position);
  /// Fills the inquiry's hits.
  void answer();

  /// Draws the region that is still of interest as a column of kernels::Cones, and keeps that up to date. Null
  /// stops.
  void draw_cone(float* column);

  [[nodiscard]] const Query& query() const { return inquiry_->query; }
  [[nodiscard]] kernels::Probe* probe() const { return probe_; }
  [[nodiscard]] Scoring scoring() const { return scoring_; }
  /// The group that is searched first, or -1.
  [[nodiscard]] Index home_group() const { return home_group_; }
  /// The cosine below which a score is of no interest.
  [[nodiscard]] double level() const;
  /// Whether the last search rules out many tiles: those whose peak in the probe is not above its threshold.
  [[nodiscard]] bool goes_by_peaks() const { return goes_by_peaks_; }

 private:
  [[nodiscard]] float steps(double level) const;
  [[nodiscard]] double cut_ceiling() const;
  [[nodiscard]] float typical(Index fact) const;
  [[nodiscard]] bool suits_float64(double level) const;
  void recall_peaks(std::span<const double> transformed);
  void skip_below(float steps);
  void aim_at_best();

  const Screen* screen_;
  Inquiry* inquiry_;
  kernels::Probe* probe_;
  double length_;  // the query's length, times the longest atom's
  Index home_group_;
  Scoring scoring_;
  Quantizer::Encoded unit_;
  bool cut_ = false;
  bool goes_by_peaks_ = false;
  float* cone_ = nullptr;
};

}  // namespace ensc
