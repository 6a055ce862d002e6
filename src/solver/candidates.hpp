#pragma once

#include "kernels/atoms.hpp"
#include "screen/query.hpp"

namespace ensc {

/// The atoms that a search listed, and guesses at their scores while the query's vector moves on.
/// It borrows its thread's memory, so a thread has one at a time.
class Candidates {
 public:
  struct Scored {
    double score;  ///< |atom . vector|
    Id atom;
  };

  /// The guesses start as the search's scores.
  Candidates(const Atoms& atoms, const Query& query);

  /// Makes them that again.
  void forget();

  /// Adds `drift` to each guess, then picks the atoms outside `support` whose guess exceeds `least`.
  void pick(std::span<const Id> support, double least, double drift = 0);
  /// Replaces the picked atoms' guesses with their products with the query's vector as it is now: in float64,
  /// unless rough.
  void measure(bool rough = false);
  /// Measures enough of the atoms outside `support` to find the best of them.
  void measure_best(std::span<const Id> support);

  [[nodiscard]] Index picked() const;
  /// Of the measured atoms: the best, with ties going to the lowest number, or {0, -1}.
  [[nodiscard]] Scored best() const;
  /// The picked atoms that score above `level`. If they are more than `most`, nearly that many of the best.
  [[nodiscard]] std::span<const Id> best_above(double level, Index most) const;

 private:
  struct Memory;
  static Memory& memory();

  const Atoms& atoms_;
  const Query& query_;
  Memory& memory_;
};

}  // namespace ensc
