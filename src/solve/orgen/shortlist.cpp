#include "solve/orgen/shortlist.hpp"

#include "kernels/tiles.hpp"
#include "solve/orgen/problem.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {

Shortlist::Shortlist(const Problem& problem, const Hits& hits, const Vector& residual, Memory& memory)
    : atoms_(problem.atoms()),
      coarse_atoms_(problem.coarse_atoms()),
      hits_(hits),
      residual_(residual),
      memory_(memory) {
  memory_.guesses = hits.bounds;
  memory_.atoms.clear();
}

void Shortlist::pick_by_bounds(std::span<const Id> support, double level, double moved) {
  memory_.guesses = hits_.bounds;
  pick_by_guesses(support, level, moved);
}

void Shortlist::pick_by_guesses(std::span<const Id> support, double level, double drift) {
  const auto listed = static_cast<Id>(hits_.atoms.size());
  const double per_unit = hits_.unit > 0 ? 1 / hits_.unit : 0;
  // Rounded so as to pick too many.
  const auto added = static_cast<float>(drift * per_unit * (1 + slack::kCompareFloats));
  const auto least = static_cast<float>(level * per_unit * (1 - slack::kCompareFloats));
  memory_.places.resize(listed);
  Id* places = memory_.places.data();
  float* guesses = memory_.guesses.data();
  Id above = 0;
  for (Id i = 0; i < listed; ++i) {
    places[above] = i;
    above += (guesses[i] += added) > least ? 1 : 0;
  }
  for (const Id atom : support) memory_.support.add(atom);
  memory_.atoms.resize(above);
  Id count = 0;
  for (Id i = 0; i < above; ++i) {
    const Id atom = memory_.atoms[count] = hits_.atoms[places[count] = places[i]];
    count += memory_.support.contains(atom) ? 0 : 1;
  }
  for (const Id atom : support) memory_.support.remove(atom);
  memory_.atoms.resize(count);
  memory_.scores.resize(count);
  for (Id i = 0; i < count; ++i) memory_.scores[i] = guesses[places[i]] * hits_.unit;
}

void Shortlist::measure(Precision precision) {
  double* scores = memory_.scores.data();
  precision == Precision::coarse
      ? coarse_atoms_.coarse_dot(memory_.atoms, residual_.data(), memory_.residual, scores)
      : atoms_.dot(memory_.atoms, residual_.data(), scores);
  const double per_unit = (1 + slack::kStoredAsFloat) / hits_.unit;
  for (Index i = 0, count = picked(); i < count; ++i) {
    scores[i] = std::abs(scores[i]);
    memory_.guesses[memory_.places[i]] = static_cast<float>(scores[i] * per_unit);
  }
}

void Shortlist::measure_best(std::span<const Id> support) {
  pick_by_bounds(support, 0, 0);
  if (picked() == 0) return;
  const Id likeliest = best().atom;
  double score = 0;
  atoms_.dot({&likeliest, 1}, residual_.data(), &score);
  pick_by_guesses(support, std::abs(score));  // which are still the bounds
  measure(Precision::full);
}

Shortlist::Scored Shortlist::best() const {
  if (picked() == 0) return {0, -1};
  Scored best{Eigen::Map<const Vector>(memory_.scores.data(), picked()).maxCoeff(), std::numeric_limits<Id>::max()};
  for (Index i = 0; i < picked(); ++i)
    best.atom = std::min(best.atom, memory_.scores[i] == best.score ? memory_.atoms[i] : best.atom);
  return best;
}

std::span<const Id> Shortlist::best_above(double level, Index most) const {
  const Index picked = this->picked();
  memory_.keys.resize(picked);
  memory_.best.resize(picked);
  float* keys = memory_.keys.data();
  Id* best = memory_.best.data();
  const double per_unit = 1 / hits_.unit;
  Index count = 0;
  for (Index i = 0; i < picked; ++i) {
    keys[count] =
        std::max(static_cast<float>((memory_.scores[i] - level) * per_unit), std::numeric_limits<float>::min());
    best[count] = memory_.atoms[i];
    count += memory_.scores[i] > level ? 1 : 0;
  }
  if (count <= most) return std::span(memory_.best).first(count);
  const kernels::Cutoff cut =
      kernels::find_cutoff(std::span(memory_.keys).first(count), 0, {most - most / 8, most});
  Index kept = 0;
  Index spare = cut.above < most - most / 8 ? most - cut.above : 0;  // ties fill what room is left
  for (Index i = 0; i < count; ++i) {
    best[kept] = best[i];
    const bool tied = spare > 0 && keys[i] == cut.level;
    spare -= tied ? 1 : 0;
    kept += static_cast<Index>(keys[i] > cut.level) | static_cast<Index>(tied);
  }
  return std::span(memory_.best).first(kept);
}

}  // namespace ensc
