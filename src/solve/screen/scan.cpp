#include "solve/screen/scan.hpp"

#include "solve/screen/tile_peaks.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {

using kernels::Cones;
using kernels::kDepths;
using kernels::kTileAtoms;
using kernels::TileShape;

namespace {

bool is_crowded(const Screen& screen, const Query& query) { return screen.is_crowded(query.home / kTileAtoms); }

float next_down(float value) { return std::nextafter(value, -HUGE_VALF); }

}  // namespace

int Scan::depth_of(const Screen& screen, const Query& query) {
  if (!screen.quantizer().has_estimates() || is_crowded(screen, query)) return kDepths;
  const Query::Aim aim = query.aim;
  return aim == Query::Aim::damped_estimate ? kDepths - 2 : aim == Query::Aim::estimate ? kDepths - 1 : kDepths;
}

Scan::Scan(const Screen& screen, Inquiry& inquiry, Direction direction, kernels::Probe& probe, ScanMemory& memory)
    : screen_(&screen),
      inquiry_(&inquiry),
      probe_(&probe),
      length_(direction.norm * screen.atoms().longest),
      home_group_(query().floor == 0 || is_crowded(screen, query()) ? query().home / kGroupAtoms : -1),
      scoring_{Scoring::Kind::full, depth_of(screen, query())},
      unit_(screen.quantizer().make_probe(direction.transformed, scoring_.depth, memory.codes, probe)) {
  if (scoring_.depth < kDepths) scoring_.kind = Scoring::Kind::estimate;
  const double level = query().floor < length_ ? query().floor / length_ : 2;  // no cosine reaches 2
  const bool has_margin = scoring_.kind == Scoring::Kind::full && screen.quantizer().shape().has_codes();
  if (is_crowded(screen, query()) || (has_margin && suits_float64(level))) {
    scoring_.kind = Scoring::Kind::float64;
    unit_ = {1, slack::kFloat64Step * static_cast<double>(screen.atoms().dimension + slack::kFloat64Steps)};
  }
  probe.skip_threshold = probe.threshold = steps(level);
  probe.hit_count = 0;
  probe.hit_limit = std::min(2 * query().wanted, screen.tiles() * kTileAtoms);
  if (const Index room = probe.hit_limit + 2 * kTileAtoms; std::ssize(memory.bounds) < room) {
    memory.bounds.resize(room);
    memory.positions.resize(room);
  }
  probe.bounds = memory.bounds.data();
  probe.positions = memory.positions.data();
  if (has_margin) recall_peaks(direction.transformed);
}

/// A cosine as a threshold, rounded down.
float Scan::steps(double level) const {
  // One step for rounding the threshold, and one for rounding the cosine that it is compared with.
  if (scoring_.kind == Scoring::Kind::float64)
    return next_down(next_down(static_cast<float>(level - 1 - unit_.slack)));
  return next_down(static_cast<float>((level * (1 - slack::kCompareFloats) - unit_.slack) / unit_.step));
}

double Scan::level() const {
  return scoring_.kind == Scoring::Kind::float64 ? (1.0 + probe_->skip_threshold) * (1 - slack::kCompareFloats)
                                                 : probe_->skip_threshold * unit_.step;
}

/// No atom that was skipped, or cut from the list, scores more.
double Scan::cut_ceiling() const {
  if (scoring_.kind != Scoring::Kind::float64) return (level() + unit_.slack) * length_ * slack::kPeakRoundUp;
  return (1.0 + std::nextafter(probe_->skip_threshold, HUGE_VALF) + unit_.slack) * length_;
}

/// A fact of an atom near the query, as a length.
float Scan::typical(Index fact) const {
  const float* tile = screen_->tile(query().home / kTileAtoms);
  return tile[fact * kTileAtoms] * tile[TileShape::step * kTileAtoms];
}

bool Scan::suits_float64(double level) const {
  const double margin = unit_.step * (typical(TileShape::error) * probe_->error_weight +
                                      typical(TileShape::length) * probe_->length_weight);
  const auto longest_list =
      static_cast<Index>(tuning::kLongestListShare * static_cast<double>(screen_->ids().size()));
  return (level > 0 && margin > tuning::kWidestMargin * level) ||
         query().wanted > std::max(longest_list, tuning::kLeastFloat64List);
}

void Scan::recall_peaks(std::span<const double> transformed) {
  if (!inquiry_->memory) inquiry_->memory = std::make_unique<TilePeaks>(*screen_);
  auto& peaks = dynamic_cast<TilePeaks&>(*inquiry_->memory);
  probe_->peaks = peaks.data();
  if (query().aim == Query::Aim::best || scoring_.kind != Scoring::Kind::full || home_group_ >= 0 || length_ == 0)
    return peaks.forget();
  goes_by_peaks_ = peaks.move_to(length_ * Eigen::Map<const Vector>(transformed.data(), std::ssize(transformed)),
                                 {unit_.step * length_, unit_.slack * length_}, probe_->threshold);
}

void Scan::skip_below(float steps) {
  probe_->skip_threshold = std::max(probe_->skip_threshold, steps);
  if (cone_ == nullptr) return;
  const double cosine = cone_[Cones::cosine * Cones::kCount] = static_cast<float>(std::clamp(level(), 0.0, 1.0));
  cone_[Cones::sine * Cones::kCount] = static_cast<float>(std::sqrt(1 - cosine * cosine));
}

void Scan::draw_cone(float* column) {
  cone_ = column;
  if (column == nullptr) return;
  skip_below(probe_->threshold);
  const double scale = length_ > 0 ? screen_->atoms().longest / length_ : 0;
  for (Index k = 0; k < query().vector.size(); ++k)
    column[(Cones::facts + k) * Cones::kCount] = static_cast<float>(scale * query().vector[k]);
}

void Scan::keep_best() {
  if (probe_->hit_count <= query().wanted + query().wanted / 8) return;  // raise_threshold() leaves as many
  kernels::raise_threshold(*probe_, query().wanted);
  skip_below(probe_->threshold);
  cut_ = true;
}

/// No tile matters unless it can beat the best hit so far.
void Scan::aim_at_best() {
  const kernels::Probe& probe = *probe_;
  const auto ids = screen_->ids();
  Id best = -1;
  float bound = -HUGE_VALF;
  for (Index i = 0; i < probe.hit_count; ++i) {
    const Id position = probe.positions[i];
    if (probe.bounds[i] <= bound || position >= std::ssize(ids) || ids[position] == query().excluded) continue;
    best = ids[position];
    bound = probe.bounds[i];
  }
  if (best < 0) return;
  double score = 0;
  screen_->atoms().dot({&best, 1}, query().vector.data(), &score);
  if (const float least = steps(std::abs(score) / length_ * (1 - slack::kBelowBest));
      least > probe.skip_threshold) {
    skip_below(least);
    cut_ = true;
  }
}

void Scan::narrow() {
  keep_best();
  if (query().aim == Query::Aim::best) aim_at_best();
  if (scoring_.kind != Scoring::Kind::full || goes_by_peaks_ || !screen_->quantizer().shape().has_codes()) return;
  const double room = (level() > tuning::kHighCosine ? tuning::kHighPrefilterRoom : tuning::kLowPrefilterRoom) *
                      probe_->skip_threshold;
  for (int depth = kDepths - 1; depth >= 0; --depth) {
    if (typical(TileShape::tails + depth) * probe_->tail_weights[depth] < room)
      scoring_ = {Scoring::Kind::prefilter, depth};
  }
}

void Scan::add_products(std::span<const double> products, double peak, Index first_position) {
  kernels::Probe& probe = *probe_;
  const double scale = 1 / length_;
  const auto held = [&](double product) { return static_cast<float>(std::abs(product) * scale - 1); };
  if (!(held(peak) > probe.threshold)) return;
  for (Index j = 0; j < std::ssize(products); ++j) {
    probe.positions[probe.hit_count] = static_cast<Id>(first_position + j);
    const float bound = probe.bounds[probe.hit_count] = held(products[j]);
    probe.hit_count += bound > probe.threshold ? 1 : 0;
  }
  if (probe.hit_count > probe.hit_limit) keep_best();
}

void Scan::answer() {
  keep_best();
  const kernels::Probe& probe = *probe_;
  Hits& hits = inquiry_->hits;
  hits.unit = length_ * slack::kPeakRoundUp;
  hits.atoms.resize(probe.hit_count);
  hits.bounds.resize(probe.hit_count);
  const auto ids = screen_->ids();
  const Id excluded = query().excluded;
  const double added = unit_.slack + (scoring_.kind == Scoring::Kind::float64 ? 1 + slack::kStoredAsFloat : 0);
  Index count = 0;
  for (Index i = 0; i < probe.hit_count; ++i) {
    if (probe.positions[i] >= std::ssize(ids)) continue;
    hits.bounds[count] = static_cast<float>(probe.bounds[i] * unit_.step + added);
    count += (hits.atoms[count] = ids[probe.positions[i]]) != excluded ? 1 : 0;
  }
  hits.atoms.resize(count);
  hits.bounds.resize(count);
  hits.ceiling = scoring_.kind == Scoring::Kind::estimate ? HUGE_VAL
                 : cut_ ? std::max(cut_ceiling(), std::nextafter(query().floor, HUGE_VAL))
                        : query().floor;
}

}  // namespace ensc
