#include "parallel/runtime.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "base/fail.hpp"

namespace ensc {
namespace {

#ifdef OPEN_MPI
constexpr bool kOpenMpi = true;
#else
constexpr bool kOpenMpi = false;
#endif

/// The value of the first of these variables that is set.
std::optional<long> first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return std::nullopt;
}

/// A batch script inherits the variables of the step that submitted it. But it is the only task that its node
/// starts, and it lacks the umask that srun hands to each of its own tasks.
bool is_batch_script() {
  const auto is = [](const char* name, std::string_view value) {
    return std::getenv(name) != nullptr && std::getenv(name) == value;
  };
  return is("ENVIRONMENT", "BATCH") && !first_set({"SLURM_UMASK"}) &&
         (is("SLURM_GTIDS", "0") || first_set({"SLURM_PTY_PORT"}));
}

/// How many processes the launcher started for this command: 1 if there is no launcher.
long launched_processes() {
  if (const auto size = first_set({"OMPI_COMM_WORLD_SIZE", "FLUX_JOB_SIZE"})) return *size;
  if (is_batch_script() && !first_set({"PMI_FD"})) return 1;
  // The shell of `srun --pty` is one task of a step, but what is typed there runs once. That has a terminal, which
  // the tasks of a further srun lack, and a process group of its own, which the step's own command lacks.
  if (first_set({"SLURM_PTY_PORT"}) && std::ifstream("/dev/tty") && getpgrp() != getsid(0)) return 1;
  return first_set({"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
}

/// Makes MPI start as a lone process. It would take Slurm's variables for a launcher that it must talk to.
void prepare_to_run_alone() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SLURM_") || text.starts_with("PMIX_") || text.starts_with("PMI_") ||
        text.starts_with("FLUX_"))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
  // Without this, a lone Open MPI process starts a daemon, and dies if there is no ssh.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Looking for fast networks and devices takes 0.2 s.
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-linux:pci,-linux:io,-pci,-opencl,-gl", 0);
  // Lone processes would share one session folder, which the first to end removes.
  std::error_code ignored;
  const auto folder =
      std::filesystem::temp_directory_path(ignored) / fmt::format("ompi.ensc.{}.{}", getuid(), getpid());
  setenv("OMPI_MCA_orte_top_session_dir", std::filesystem::absolute(folder).c_str(), 0);
}

[[noreturn]] void refuse_launcher(long processes) {
  refuse(
      "the launcher started {} processes that this program's MPI cannot join into one job, so each would run all "
      "of "
      "it; use the mpirun of the MPI that ensc was built with, or srun --mpi=pmix",
      processes);
}

}  // namespace

MpiRuntime::MpiRuntime() {
  const long processes = launched_processes();
  const bool in_slurm_step = first_set({"SLURM_STEP_NUM_TASKS"}).has_value();
  const bool size_unknown = first_set({"PMIX_RANK", "PMI_RANK"}) && !in_slurm_step && !first_set({"PMI_SIZE"});
  if (processes == 1 && !first_set({"OMPI_COMM_WORLD_SIZE"}) && !size_unknown) prepare_to_run_alone();
  if (kOpenMpi && processes > 1 && !first_set({"PMIX_RANK", "FLUX_JOB_ID"})) {
    // Only some builds of Open MPI speak Slurm's older PMI, and none speaks another MPI's.
    if (!in_slurm_step || !first_set({"PMI_FD"})) refuse_launcher(processes);
  }
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  int ranks = 0;
  MPI_Comm_size(world(), &ranks);
  if (ranks == 1 && processes > 1) {
    MPI_Finalize();
    refuse_launcher(processes);
  }
}

MpiRuntime::~MpiRuntime() { MPI_Finalize(); }

std::optional<long> MpiRuntime::launcher_rank() {
  return first_set({"PMIX_RANK", "PMI_RANK", "FLUX_TASK_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"});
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
