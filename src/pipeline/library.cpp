#include <bit>

#include "core/random.hpp"
#include "ensc/ensc.hpp"
#include "pipeline/cluster.hpp"
#include "pipeline/regress.hpp"
#include "pipeline/solve.hpp"

namespace ensc {
namespace {

template <class Work>
auto run_job(MPI_Comm parent, const RunOptions& run, Work work) {
  const Communicator comm(parent, run);
  Journal no_journal;
  Job job{comm, no_journal};
  return work(job);
}

/// Each node reads its own copies, so ranks with different matrices would give a silently wrong answer.
MatrixSource source_of(const Job& job, const PointsView& points, const std::string& name) {
  const auto view = points.view();
  std::uint64_t hash = scramble(view.rows()) + view.cols();
  for (Index i = 0; i < view.rows(); i += 1 + view.rows() / 256) {
    for (const double value : view.row(i)) hash = scramble(hash + std::bit_cast<std::uint64_t>(value));
  }
  const std::vector<std::uint64_t> hashes = job.comm.gather(std::vector{hash});
  if (std::ranges::count(hashes, hash) != job.comm.size())
    refuse("{} differs between ranks; give every rank the whole of it", name);
  return MatrixSource(view, name);
}

}  // namespace

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options, const RunOptions& run) {
  return run_job(comm, run, [&](Job& job) {
    return cluster_points(job, source_of(job, points, "the matrix of points"), options);
  });
}

Coefficients solve(MPI_Comm comm, const PointsView& points, const SolveOptions& options, const RunOptions& run) {
  return run_job(comm, run, [&](Job& job) {
    return solve_points(job, source_of(job, points, "the matrix of points"), options);
  });
}

Assignment predict(MPI_Comm comm, const PointsView& points, const Clustering& model, const RunOptions& run) {
  return run_job(comm, run, [&](Job& job) {
    return predict_points(job, source_of(job, points, "the matrix of points"), model.coefficients.preprocessing,
                          model.subspaces);
  });
}

Coefficients regress(MPI_Comm comm, const PointsView& atoms, const PointsView& targets,
                     const RegressOptions& options, const RunOptions& run) {
  return run_job(comm, run, [&](Job& job) {
    const MatrixSource dictionary = source_of(job, atoms, "the matrix of atoms");
    return regress_targets(job, dictionary, source_of(job, targets, "the matrix of targets"), options);
  });
}

}  // namespace ensc
