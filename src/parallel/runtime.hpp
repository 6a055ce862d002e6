#pragma once

#include <mpi.h>

#include <optional>

namespace ensc {

/// MPI's lifetime, for a program's main().
class MpiRuntime {
 public:
  /// Refuses a launcher that cannot join the processes into one job, since each would then run all of it.
  MpiRuntime();
  ~MpiRuntime();
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;

  [[nodiscard]] static MPI_Comm world() { return MPI_COMM_WORLD; }
  [[nodiscard]] static bool is_root();
  /// The rank that a launcher gave this process, if one started it. Works before MPI starts.
  [[nodiscard]] static std::optional<long> launcher_rank();
  /// Ends all ranks after a failure that only this one knows of.
  static void abort(int status);
};

}  // namespace ensc
