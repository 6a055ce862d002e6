#pragma once

#include "screen/query.hpp"
#include "screen/screen.hpp"

namespace ensc {

/// A query during a search: its probe, its rising threshold, and its way of scoring tiles.
class Lookup : public kernels::Probe {
 public:
  /// The first and third are followed by their other depths.
  enum Scoring { estimate, whole = kernels::kDepths, sift_first, float64 = sift_first + kernels::kDepths, ways };
  static int depth_of(Query::Aim aim);

  /// `transformed` is the query's direction, from Quantizer::transform_queries(), and `norm` its length.
  void start(const Screen& screen, Query& query, std::span<const double> transformed, double norm);
  /// After the home group: takes what it has shown into account, for the other tiles.
  void narrow();
  /// Cuts the hits to about the wanted number.
  void keep_best();
  /// Takes the float64 products with the atoms from `first_position` on.
  void add_products(std::span<const double> products, Index first_position);
  void answer();

  /// Draws the region that is still of interest as a column of kernels::Cones, and keeps that up to date. Null
  /// stops.
  void draw_cone(float* column);

  [[nodiscard]] const Query& query() const { return *query_; }
  [[nodiscard]] int scoring() const { return scoring_; }
  /// The group that is searched first, or -1.
  [[nodiscard]] Index home_group() const { return home_group_; }
  /// The cosine below which a score is of no interest.
  [[nodiscard]] double level() const { return sift_threshold * unit_.step; }
  /// Whether the last search rules out many tiles: those for which may_hit() is false.
  [[nodiscard]] bool remembers() const { return remembers_; }
  [[nodiscard]] bool may_hit(Index tile) const { return peaks[tile] > threshold; }

 private:
  [[nodiscard]] float steps(double level) const;
  [[nodiscard]] float typical(Index fact) const;
  void recall(std::span<const double> transformed);
  void skip_below(float steps);
  void aim_at_best();

  int scoring_ = whole;
  Index home_group_ = -1;
  const Screen* screen_ = nullptr;
  Query* query_ = nullptr;
  Quantizer::Encoded unit_{};
  double length_ = 0;  // of the query, times the longest atom
  bool cut_ = false;
  bool remembers_ = false;
  float* cone_ = nullptr;
  std::vector<std::int8_t> code_memory_;
  std::vector<std::int32_t> offset_memory_;
  std::vector<float> bound_memory_;
  std::vector<Id> position_memory_;
};

}  // namespace ensc
