#pragma once

#include "base/bit_set.hpp"
#include "kernels/atoms.hpp"
#include "solve/search/query.hpp"

namespace ensc {

struct Problem;

enum class Precision { coarse, full };  ///< for products, 16 or 32 bits will do, or float64

/// The atoms that a search listed, and their scores, |atom . residual|, while the residual moves on.
/// Some are picked, and those can be measured.
class Shortlist {
 public:
  struct Scored {
    double score;
    Id atom;
  };

  /// It holds nothing from one shortlist to the next.
  struct Memory {
    explicit Memory(const Atoms& atoms) : support(atoms.count), residual(atoms.dimension) {}

    BitSet support;
    CoarseVector residual;
    std::vector<float> guesses;  // the scores of all the listed atoms, in the hits' unit
    // Of the picked atoms.
    std::vector<Id> places;
    std::vector<Id> atoms;
    std::vector<double> scores;
    // Of the best.
    std::vector<Id> best;
    std::vector<float> keys;
  };

  Shortlist(const Problem& problem, const Hits& hits, const Vector& residual, Memory& memory);

  /// Picks every atom outside `support` whose score can exceed `level`, if no score has moved by more than `moved`
  /// since the search. It rests on the search's bounds alone.
  void pick_by_bounds(std::span<const Id> support, double level, double moved);
  /// Adds `drift` to the last known score of each atom, and picks those outside `support` that then exceed `level`.
  void pick_by_guesses(std::span<const Id> support, double level, double drift = 0);
  /// Takes the picked atoms' products with the residual as it is now.
  void measure(Precision precision);
  /// Measures enough of the atoms outside `support` to find the best of them, for the residual that was searched.
  void measure_best(std::span<const Id> support);

  [[nodiscard]] Index picked() const { return std::ssize(memory_.atoms); }
  /// The best of the picked atoms, with ties going to the lowest number, or {0, -1}.
  [[nodiscard]] Scored best() const;
  /// The picked atoms that score above `level`. If they are more than `most`, nearly that many of the best.
  [[nodiscard]] std::span<const Id> best_above(double level, Index most) const;

 private:
  const Atoms& atoms_;
  const Atoms& coarse_atoms_;
  const Hits& hits_;
  const Vector& residual_;
  Memory& memory_;
};

}  // namespace ensc
