#include "screen/lookup.hpp"

namespace ensc {
namespace {

using kernels::Cones;
using kernels::kDepths;
using kernels::kTileAtoms;
using kernels::TileShape;

/// Bounds the rounding of a float64 score of unit vectors that is kept as a float.
constexpr double kMeasureSlack = 2e-7;
/// Covers the few float32 roundings of a peak or a score.
constexpr double kRoundUp = 1 + 2e-6;

}  // namespace

int Lookup::depth_of(Query::Aim aim) {
  return aim == Query::Aim::glance ? kDepths - 2 : aim == Query::Aim::estimate ? kDepths - 1 : kDepths;
}

/// A cosine as a threshold, rounded down.
float Lookup::steps(double level) const {
  return std::nextafter(static_cast<float>((level * (1 - 1e-6) - unit_.slack) / unit_.step), -HUGE_VALF);
}

/// A fact of an atom near the query, as a length.
float Lookup::typical(Index fact) const {
  const float* tile = screen_->tile(query_->home / kTileAtoms);
  return tile[fact * kTileAtoms] * tile[TileShape::step * kTileAtoms];
}

void Lookup::start(const Screen& screen, Query& query, std::span<const double> transformed, double norm) {
  screen_ = &screen;
  query_ = &query;
  length_ = norm * screen.atoms().longest;
  const int depth = depth_of(query.aim);
  unit_ = screen.quantizer().make_probe(transformed, depth, code_memory_, offset_memory_, *this);
  scoring_ = estimate + depth;
  const double level = query.floor < length_ ? query.floor / length_ : 2;
  const bool bounded = query.certain() && screen.quantizer().shape().has_codes();
  if (bounded) {
    // A wide margin would leave much of the dictionary to be rechecked alone, where a batch can share the reading.
    const double margin =
        unit_.step * (typical(TileShape::error) * error_weight + typical(TileShape::length) * length_weight);
    if ((level > 0 && margin > 0.4 * level) || query.wanted > std::max<Index>(std::ssize(screen.ids()) / 8, 512)) {
      scoring_ = float64;
      unit_ = {1, kMeasureSlack};
    }
  }
  sift_threshold = threshold = steps(level);
  hit_count = 0;
  hit_limit = std::min(2 * query.wanted, screen.tiles() * kTileAtoms);
  if (const Index room = hit_limit + 2 * kTileAtoms; std::ssize(bound_memory_) < room) {
    bound_memory_.resize(room);
    position_memory_.resize(room);
  }
  bounds = bound_memory_.data();
  positions = position_memory_.data();
  cut_ = remembers_ = false;
  cone_ = nullptr;
  home_group_ = query.floor == 0 ? query.home / kGroupAtoms : -1;
  if (bounded) recall(transformed);
}

/// Brings the query's memory up to its new vector, raising each peak by as much as a score in its tile can have
/// changed.
void Lookup::recall(std::span<const double> transformed) {
  Query::Memory& memory = query_->memory;
  const Index tiles = screen_->tiles();
  const bool keeps = query_->aim == Query::Aim::all && scoring_ == whole && home_group_ < 0 && length_ > 0;
  Vector vector;
  if (keeps) vector = length_ * Eigen::Map<const Vector>(transformed.data(), std::ssize(transformed));
  memory.peaks.resize(tiles);
  peaks = memory.peaks.data();
  const double step = unit_.step * length_;
  if (keeps && memory.vector.size() > 0) {
    const Index lead = screen_->quantizer().shape().lead;
    Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>> raised(peaks, tiles);
    raised = raised * static_cast<float>(memory.step / step * kRoundUp) +
             static_cast<float>(memory.slack / step * kRoundUp);
    memory.vector -= vector;
    for (Index k = 0; k <= lead; ++k) {
      const double change = k < lead ? std::abs(memory.vector[k]) : memory.vector.tail(vector.size() - lead).norm();
      raised += static_cast<float>(change / step * kRoundUp) * screen_->reaches().row(k).array();
    }
    int left = 0;
    int unscored = 0;
    for (Index tile = 0; tile < tiles; ++tile) {
      left += may_hit(tile) ? 1 : 0;
      unscored += peaks[tile] == HUGE_VALF ? 1 : 0;
    }
    // Otherwise cones and sifts can work again, at about a quarter of the cost of a tile.
    remembers_ = left < tiles - 3 * unscored / 4;
  }
  if (keeps && !remembers_) std::fill_n(peaks, tiles, HUGE_VALF);
  memory.vector = std::move(vector);
  memory.step = step;
  memory.slack = unit_.slack * length_;
}

void Lookup::skip_below(float steps) {
  sift_threshold = std::max(sift_threshold, steps);
  if (cone_ == nullptr) return;
  const double cosine = cone_[Cones::cosine * Cones::kCount] = static_cast<float>(std::clamp(level(), 0.0, 1.0));
  cone_[Cones::sine * Cones::kCount] = static_cast<float>(std::sqrt(1 - cosine * cosine));
}

void Lookup::draw_cone(float* column) {
  cone_ = column;
  if (column == nullptr) return;
  skip_below(threshold);
  const double scale = length_ > 0 ? screen_->atoms().longest / length_ : 0;
  for (Index k = 0; k < query_->vector.size(); ++k)
    column[(Cones::facts + k) * Cones::kCount] = static_cast<float>(scale * query_->vector[k]);
}

void Lookup::keep_best() {
  if (hit_count <= query_->wanted + query_->wanted / 8) return;
  kernels::raise_threshold(*this, query_->wanted);
  skip_below(threshold);
  cut_ = true;
}

/// No tile matters unless it can beat the best hit so far.
void Lookup::aim_at_best() {
  const auto ids = screen_->ids();
  Id best = -1;
  float bound = 0;
  for (Index i = 0; i < hit_count; ++i) {
    if (bounds[i] <= bound || positions[i] >= std::ssize(ids) || ids[positions[i]] == query_->excluded) continue;
    best = ids[positions[i]];
    bound = bounds[i];
  }
  if (best < 0) return;
  double score = 0;
  screen_->atoms().dot({&best, 1}, query_->vector.data(), &score);
  if (const float least = steps(std::abs(score) / length_ * (1 - 1e-5)); least > sift_threshold) {
    skip_below(least);
    cut_ = true;
  }
}

void Lookup::narrow() {
  keep_best();
  if (query_->aim == Query::Aim::best) aim_at_best();
  if (scoring_ != whole || remembers_ || !screen_->quantizer().shape().has_codes()) return;
  // A sift pays at the first depth where the unread codes alone fall well short of the threshold. A
  // low one lies among the scores of many atoms, which leaves less room.
  const double room = (level() > 0.5 ? 0.75 : 0.4) * sift_threshold;
  for (int depth = kDepths - 1; depth >= 0; --depth) {
    if (typical(TileShape::tails + depth) * tail_weights[depth] < room) scoring_ = sift_first + depth;
  }
}

void Lookup::add_products(std::span<const double> products, Index first_position) {
  const double scale = 1 / length_;
  for (Index j = 0; j < std::ssize(products); ++j) {
    positions[hit_count] = static_cast<Id>(first_position + j);
    const float bound = bounds[hit_count] = static_cast<float>(std::abs(products[j]) * scale);
    hit_count += bound > threshold ? 1 : 0;
  }
  if (hit_count > hit_limit) keep_best();
}

void Lookup::answer() {
  keep_best();
  Query& query = *query_;
  query.unit = length_ * kRoundUp;
  query.atoms.resize(hit_count);
  query.scores.resize(hit_count);
  const auto ids = screen_->ids();
  const Id excluded = query.excluded;
  Index count = 0;
  for (Index i = 0; i < hit_count; ++i) {
    if (positions[i] >= std::ssize(ids)) continue;
    query.scores[count] = static_cast<float>(bounds[i] * unit_.step + unit_.slack);
    count += (query.atoms[count] = ids[positions[i]]) != excluded ? 1 : 0;
  }
  query.atoms.resize(count);
  query.scores.resize(count);
  query.ceiling =
      cut_ ? std::max((level() + unit_.slack) * query.unit, std::nextafter(query.floor, HUGE_VAL)) : query.floor;
}

}  // namespace ensc
