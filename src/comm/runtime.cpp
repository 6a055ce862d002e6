#include "comm/runtime.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace ensc {

MpiRuntime::MpiRuntime() {
  // Without this, a lone Open MPI process starts a daemon, and dies if there is no ssh.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Looking for fast networks and devices takes 0.2 s, which a process that no launcher started can save.
  if (!launcher_rank()) {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("HWLOC_COMPONENTS", "-linux:pci,-linux:io,-pci,-opencl,-gl", 0);
    // Lone processes would share one session folder, which the first to end removes.
    std::error_code ignored;
    const auto folder =
        std::filesystem::temp_directory_path(ignored) / fmt::format("ompi.ensc.{}.{}", getuid(), getpid());
    setenv("OMPI_MCA_orte_top_session_dir", std::filesystem::absolute(folder).c_str(), 0);
  }
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
}

MpiRuntime::~MpiRuntime() { MPI_Finalize(); }

std::optional<long> MpiRuntime::launcher_rank() {
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(name)) return std::strtol(rank, nullptr, 10);
  }
  return std::nullopt;
}

bool MpiRuntime::is_root() {
  int rank = 0;
  MPI_Comm_rank(world(), &rank);
  return rank == 0;
}

void MpiRuntime::abort(int status) {
  int ranks = 0;
  MPI_Comm_size(world(), &ranks);
  if (ranks > 1) MPI_Abort(world(), status);
}

}  // namespace ensc
