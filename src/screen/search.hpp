#pragma once

#include <atomic>
#include <vector>

#include "kernels/products.hpp"
#include "screen/screen.hpp"

namespace ensc {

/// Asks for the atoms a with the largest |a . vector| above `floor`.
struct Query {
  Vector vector;
  double floor = 0;
  Index wanted = 1;     ///< if there are more, the list is cut to about this many
  bool certain = true;  ///< otherwise the search is quicker, and may miss some
  Index home = 0;       ///< a position where good atoms are likely, searched first

  struct Hit {
    Id atom;
    float score;  ///< if certain, |a . vector| / unit is at most this
  };
  /// The answer, in no order. It may hold atoms below the floor, and does not depend on other queries.
  std::vector<Hit> hits;
  double unit = 1;
  /// If certain, no atom left out has |a . vector| above this. It equals `floor` unless the list was cut.
  double ceiling = 0;
};

/// One thread's searches of a screen.
class Searcher {
 public:
  /// Once `halt` is set, searches return early with meaningless answers.
  Searcher(const Screen& screen, const std::atomic<bool>& halt) : screen_(screen), halt_(halt) {}

  /// Answers all the queries in one pass over the tiles.
  void search(std::span<Query* const> queries);

  /// Pairs of a query and a tile that were scored in full, so far.
  [[nodiscard]] Index tiles_scanned() const { return tiles_scanned_; }

 private:
  /// How a query scores a tile.
  enum class Scoring { codes, prefix_first, float64 };
  using ProbeLists = std::array<std::vector<kernels::Probe*>, 3>;  // by scoring

  struct Active : kernels::Probe {
    Query* query = nullptr;
    std::vector<std::int8_t> code_memory;
    std::vector<float> bound_memory;
    std::vector<Id> position_memory;
    Eigen::VectorXf direction;
    Quantizer::Encoded unit{};
    double length = 0;  // of the query, times the longest atom
    bool cut = false;
    bool uses_cones = false;
    Scoring scoring = Scoring::codes;

    /// The threshold as a cosine.
    [[nodiscard]] double level() const { return threshold * unit.step; }
    [[nodiscard]] std::uint32_t meets(const float* cones) const;
    void keep_best();
  };

  void prepare(std::span<Query* const> queries);
  [[nodiscard]] float typical(const Active& active, kernels::TileShape::Fact fact) const;
  void start(Active& active, const double* transformed) const;
  void plan(Active& active);
  void measure_tile(Index tile, std::span<kernels::Probe* const> probes);
  void scan_tile(Index number, ProbeLists& lists);
  void scan_group(Index group);
  void answer(Active& active) const;

  const Screen& screen_;
  const std::atomic<bool>& halt_;
  std::vector<Active> active_;
  std::vector<std::vector<Active*>> by_group_;
  std::vector<std::uint32_t> met_;
  std::array<ProbeLists, kGroupTiles> by_tile_;
  Scratch<double> row_memory_;
  Index tiles_scanned_ = 0;
};

}  // namespace ensc
