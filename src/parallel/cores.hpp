#pragma once

#include <mpi.h>
#include <sched.h>

namespace ensc {

/// The cores that a rank may use.
///
/// Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds the first thread to one core before main() starts. Threads
/// started from it would share that core, and so would unbound ranks. While this lives, that binding is lifted.
class Cores {
 public:
  Cores();
  ~Cores();
  Cores(const Cores&) = delete;
  Cores& operator=(const Cores&) = delete;

  /// Collective over `node`. Each core counts as its share among the ranks that may use it, within any cgroup
  /// quota.
  [[nodiscard]] int fair_share(MPI_Comm node) const;
  /// Lifts the binding of a team of OpenMP's threads too.
  void free_team(int threads) const;

 private:
  cpu_set_t original_{};
  cpu_set_t allowed_{};
};

}  // namespace ensc
