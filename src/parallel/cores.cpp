#include "parallel/cores.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "parallel/cgroup.hpp"

namespace ensc {
namespace {

bool openmp_binds() { return omp_get_proc_bind() != omp_proc_bind_false; }

}  // namespace

Cores::Cores() {
  sched_getaffinity(0, sizeof original_, &original_);
  allowed_ = original_;
  if (!openmp_binds()) return;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) CPU_SET(cpu, &allowed_);
  }
  sched_setaffinity(0, sizeof allowed_, &allowed_);
  sched_getaffinity(0, sizeof allowed_, &allowed_);  // less those that a cpuset forbids
}

Cores::~Cores() {
  if (openmp_binds()) sched_setaffinity(0, sizeof original_, &original_);
}

int Cores::fair_share(MPI_Comm node) const {
  std::vector<int> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed_) ? 1 : 0;
  if (node != MPI_COMM_NULL) MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double share = 1e-9;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) share += CPU_ISSET(cpu, &allowed_) ? 1.0 / users[cpu] : 0;
  int ranks = 1;
  if (node != MPI_COMM_NULL) MPI_Comm_size(node, &ranks);
  return std::max(1, static_cast<int>(std::min(share, std::ceil(cgroup_cores() / ranks))));
}

void Cores::free_team(int threads) const {
  if (!openmp_binds()) return;
#pragma omp parallel num_threads(threads)
  sched_setaffinity(0, sizeof allowed_, &allowed_);
}

}  // namespace ensc
