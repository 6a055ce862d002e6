#include "library/run_job.hpp"

#include "data/survey.hpp"

namespace ensc {
namespace {

/// Each rank reads parts of its own copy, so ranks with different matrices would give a silently wrong answer.
void require_same(const Job& job, const PointSource& source) {
  if (job.comm.size() == 1) return;
  std::uint64_t identity = 0;
  job.comm.together([&] {
    identity = identity_of(Communicator(MPI_COMM_NULL, {job.comm.loop_threads(), {}, {}, {}}), source);
  });
  if (!job.comm.agree_on(identity + source.grid_columns))
    refuse("{} differs between ranks; give every rank the whole of it", source.name());
}

}  // namespace

std::unique_ptr<PointSource> shared_source(const Job& job, const PointsView& points, const std::string& name) {
  std::unique_ptr<PointSource> source;
  job.comm.together([&] { source = source_of(points, name); });
  require_same(job, *source);
  return source;
}

}  // namespace ensc
