#pragma once

#include "core/sources.hpp"
#include "job/job.hpp"

// What every entry point for points in memory does.
namespace ensc {

/// `settings` describes all that decides the answer, which ranks must agree on.
template <class Work>
auto run_job(MPI_Comm parent, const RunOptions& run, const std::string& settings, Work work) {
  Communicator comm(parent, run);
  if (!comm.agree_on(std::hash<std::string>()(settings)))
    refuse("the options differ between ranks; give every rank the same");
  Journal no_journal;
  Job job{comm, no_journal};
  auto result = work(job);
  comm.ignore_stops();
  comm.check_stop();  // for what the last callbacks threw
  return result;
}

/// Collective. Refuses points that differ between ranks.
std::unique_ptr<PointSource> shared_source(const Job& job, const PointsView& points, const std::string& name);

}  // namespace ensc
