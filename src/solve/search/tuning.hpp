#pragma once

#include <algorithm>
#include <cstdint>

// Speed settings of the searches. The names in backquotes are sections of tests/benchmarks/run.py. None can change
// a support: at most, one moves the last bits of the values.
namespace ensc::tuning {

using Count = std::int64_t;

/// A dictionary with fewer atoms is searched sooner than a round is solved. `solve`: the small sets.
constexpr Count kSmallDictionary = 8192;
/// A certain search also returns a reserve of near misses. Rechecking them reads this many times fewer bytes than a
/// search, and often saves one.
constexpr Count kReserveShare = 200;
/// A dictionary has all its products computed once if it is small and its atoms are long, or if it has at most so
/// many atoms per dimension, up to a limit. Sparse atoms have a higher one. `solve`: ORL, bladder, tdt2.
constexpr Count kMostTabulatedAtoms = 1024;
constexpr Count kLeastTabulatedDimension = 128;
constexpr Count kTabulatedAtomsPerDimension = 3;
constexpr Count kMostTabulatedWideAtoms = 4096;
constexpr Count kMostTabulatedSparseAtoms = 10'000;
constexpr bool tabulates(Count atoms, Count dimension, bool sparse) {
  return sparse ? atoms <= kMostTabulatedSparseAtoms
                : dimension >= kLeastTabulatedDimension &&
                      atoms <= std::clamp(kTabulatedAtomsPerDimension * dimension, kMostTabulatedAtoms,
                                          kMostTabulatedWideAtoms);
}
/// A search reads the table while its rows for the support hold fewer values than this share of the sparse atoms.
constexpr double kTableSearchShare = 0.2;

}  // namespace ensc::tuning
