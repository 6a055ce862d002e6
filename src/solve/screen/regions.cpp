#include "solve/screen/regions.hpp"

namespace ensc {

namespace {

/// A table, since the baseline vectors cannot shift each lane by its own count.
constexpr std::array<std::uint16_t, 16> kLaneBits{1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

}  // namespace

using kernels::Cones;

void Regions::draw() {
  const Index count = std::ssize(scans_);
  cones_.setZero(divide_up(count, Cones::kCount), Cones::cells(screen_.atoms().dimension));
  for (Index i = 0; i < count; ++i) scans_[i]->draw_cone(&cones_(i / Cones::kCount, i % Cones::kCount));
  first_group_ = -1;
  by_group_.resize(cones_.rows());
  by_tile_.resize(divide_up(count, 64));
}

kernels::ConePairs Regions::meet(const float* cones, Index row) const {
  return kernels::cones_met(cones, cones_.row(row).data(), screen_.atoms().dimension);
}

void Regions::choose(std::span<Scan* const> candidates, std::vector<Scan*>& others) {
  scans_.clear();
  for (Scan* scan : candidates)
    (screen_.has_cones() && scan->level() > tuning::kLeastConeCosine ? scans_ : others).push_back(scan);
  draw();
  // Cones must rule out enough of a sample of tiles. Testing one costs a float product: much, where tiles are int8.
  constexpr int sampled = 3 * kGroupTiles;
  const double most =
      sampled * (screen_.quantizer().shape().has_codes() ? tuning::kMostMetWithCodes : tuning::kMostMetWithFloats);
  const std::vector<Scan*> tried = std::exchange(scans_, {});
  for (Index row = 0; row < cones_.rows(); ++row) {
    std::array<std::uint16_t, Cones::kCount> met{};
    for (const Index quarter : {1, 2, 3}) {
      for (const std::uint16_t lanes : meet(screen_.tile_cones(quarter * (screen_.groups() - 1) / 4), row)) {
        for (int lane = 0; lane < Cones::kCount; ++lane) met[lane] += (lanes & kLaneBits[lane]) != 0 ? 1 : 0;
      }
    }
    const Range members = block_range(row, Cones::kCount, std::ssize(tried));
    for (Index i = members.begin; i < members.end; ++i)
      (met[i - members.begin] <= most ? scans_ : others).push_back(tried[i]);
  }
  if (scans_.size() == tried.size()) return;
  for (Scan* scan : tried) scan->draw_cone(nullptr);
  draw();
}

void Regions::test_groups(Index first) {
  first_group_ = first;
  for (Index row = 0; row < cones_.rows(); ++row) {
    by_group_[row] = meet(screen_.group_cones(first / Cones::kCount), row);
    const Range members = block_range(row, Cones::kCount, std::ssize(scans_));
    for (std::uint16_t& lanes : by_group_[row]) lanes &= (1U << members.size()) - 1;
    for (Index i = members.begin; i < members.end; ++i) {
      if (const Index home = scans_[i]->home_group(); Range{first, first + Cones::kCount}.contains(home))
        by_group_[row][home - first] &= ~(1U << (i - members.begin));
    }
  }
}

void Regions::test(Index group) {
  constexpr Index word_rows = 64 / Cones::kCount;
  if (const Index first = group - group % Cones::kCount; first != first_group_) test_groups(first);
  std::ranges::fill(by_tile_, std::array<std::uint64_t, kGroupTiles>{});
  for (Index row = 0; row < cones_.rows(); ++row) {
    const std::uint64_t lanes = by_group_[row][group % Cones::kCount];
    if (lanes == 0) continue;
    const kernels::ConePairs pairs = meet(screen_.tile_cones(group), row);
    for (Index slot = 0; slot < kGroupTiles; ++slot)
      by_tile_[row / word_rows][slot] |= (pairs[slot] & lanes) << (row % word_rows * Cones::kCount);
  }
}

}  // namespace ensc
