#include "solver/candidates.hpp"

#include "core/range.hpp"

namespace ensc {

struct Candidates::Memory {
  std::vector<float> guesses;  // of all the listed atoms, in the query's unit
  std::vector<std::uint64_t> support_bits;
  // Of the picked atoms.
  std::vector<Id> places;
  std::vector<Id> atoms;
  std::vector<double> scores;
  // Of the best.
  std::vector<Id> best;
  std::vector<float> keys;
};

Candidates::Memory& Candidates::memory() {
  thread_local Memory memory;
  return memory;
}

Candidates::Candidates(const Atoms& atoms, const Query& query) : atoms_(atoms), query_(query), memory_(memory()) {
  forget();
  memory_.support_bits.resize(std::max<Index>(std::ssize(memory_.support_bits), divide_up(atoms.count, 64)));
}

void Candidates::forget() { memory_.guesses = query_.scores; }

void Candidates::pick(std::span<const Id> support, double least, double drift) {
  const auto listed = static_cast<Id>(query_.atoms.size());
  const double per_unit = query_.unit > 0 ? 1 / query_.unit : 0;
  // Rounded so as to pick too many.
  const auto added = static_cast<float>(drift * per_unit * (1 + 1e-6));
  const auto level = static_cast<float>(least * per_unit * (least > 0 ? 1 - 1e-6 : 1 + 1e-6));
  memory_.places.resize(listed);
  Id* places = memory_.places.data();
  float* guesses = memory_.guesses.data();
  Id above = 0;
  for (Id i = 0; i < listed; ++i) {
    places[above] = i;
    above += (guesses[i] += added) > level ? 1 : 0;
  }
  std::uint64_t* bits = memory_.support_bits.data();
  for (const Id atom : support) bits[atom >> 6] |= std::uint64_t{1} << (atom & 63);
  memory_.atoms.resize(above);
  Id count = 0;
  for (Id i = 0; i < above; ++i) {
    const Id atom = memory_.atoms[count] = query_.atoms[places[count] = places[i]];
    count += static_cast<Id>(~bits[atom >> 6] >> (atom & 63) & 1);
  }
  for (const Id atom : support) bits[atom >> 6] = 0;
  memory_.atoms.resize(count);
  memory_.scores.resize(count);
  for (Id i = 0; i < count; ++i) memory_.scores[i] = guesses[places[i]] * query_.unit;
}

void Candidates::measure(bool rough) {
  double* scores = memory_.scores.data();
  (atoms_.*(rough ? &Atoms::rough_dot : &Atoms::dot))(memory_.atoms, query_.vector.data(), scores);
  const double per_unit = (1 + 2e-7) / query_.unit;
  for (Index i = 0, count = picked(); i < count; ++i) {
    scores[i] = std::abs(scores[i]);
    memory_.guesses[memory_.places[i]] = static_cast<float>(scores[i] * per_unit);
  }
}

void Candidates::measure_best(std::span<const Id> support) {
  // Short rows arrive while the list is sorted out.
  if (const Index bytes = atoms_.dimension * bytes_of(atoms_.type); bytes <= 128) {
    for (const Id atom : query_.atoms) {
      const char* row = static_cast<const char*>(atoms_.data) + atom * bytes;
      __builtin_prefetch(row);
      __builtin_prefetch(row + bytes - 1);
      __builtin_prefetch(atoms_.scales + atom);
    }
  }
  pick(support, 0);
  if (picked() == 0) return;
  const Id likeliest = best().atom;
  double score = 0;
  atoms_.dot({&likeliest, 1}, query_.vector.data(), &score);
  pick(support, std::abs(score));
  measure();
}

Index Candidates::picked() const { return std::ssize(memory_.atoms); }

Candidates::Scored Candidates::best() const {
  if (picked() == 0) return {0, -1};
  Scored best{Eigen::Map<const Vector>(memory_.scores.data(), picked()).maxCoeff(), std::numeric_limits<Id>::max()};
  for (Index i = 0; i < picked(); ++i)
    best.atom = std::min(best.atom, memory_.scores[i] == best.score ? memory_.atoms[i] : best.atom);
  return best;
}

std::span<const Id> Candidates::best_above(double level, Index most) const {
  const Index picked = this->picked();
  memory_.keys.resize(picked);
  memory_.best.resize(picked);
  float* keys = memory_.keys.data();
  Id* best = memory_.best.data();
  const double per_unit = 1 / query_.unit;
  Index count = 0;
  for (Index i = 0; i < picked; ++i) {
    keys[count] = std::max(static_cast<float>((memory_.scores[i] - level) * per_unit), 1e-30F);
    best[count] = memory_.atoms[i];
    count += memory_.scores[i] > level ? 1 : 0;
  }
  if (count <= most) return std::span(memory_.best).first(count);
  const kernels::Cut cut = kernels::find_cut(std::span(memory_.keys).first(count), 0, {most - most / 8, most});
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
