#pragma once

#include <mpi.h>

#include "ensc/error.hpp"
#include "ensc/evaluation.hpp"
#include "ensc/options.hpp"
#include "ensc/points.hpp"
#include "ensc/results.hpp"

/// Elastic net subspace clustering. Every function is collective over `comm`, and takes the same points and
/// options on all its ranks. MPI must have been started with at least MPI_THREAD_FUNNELED, unless `comm` is
/// MPI_COMM_NULL, which runs in this process alone. Nothing here prints or exits; bad input throws ensc::Error on
/// all ranks.
///
/// Points come as a matrix in memory, which every rank reads to check that they all have the same, or as a
/// PointSource, of which each rank reads only its share.
namespace ensc {

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options,
                   const RunOptions& run = {});
/// `solved`, an earlier result for the same points on as many ranks, takes the place of the solve and its options.
Clustering cluster(MPI_Comm comm, const PointSource& points, const ClusterOptions& options,
                   const RunOptions& run = {}, std::optional<Coefficients> solved = {});

/// Each point's coefficients over the others.
Coefficients solve(MPI_Comm comm, const PointsView& points, const SolveOptions& options = {},
                   const RunOptions& run = {});
Coefficients solve(MPI_Comm comm, const PointSource& points, const SolveOptions& options = {},
                   const RunOptions& run = {});

/// It must not outlive the clustering.
FittedModel model_of(const Clustering& clustering);

/// Labels each new point by a vote of its largest coefficients over a clustering's exemplars.
Prediction predict(MPI_Comm comm, const PointsView& points, const Clustering& model, const RunOptions& run = {});
Prediction predict(MPI_Comm comm, const PointsView& points, const FittedModel& model, const RunOptions& run = {});
Prediction predict(MPI_Comm comm, const PointSource& points, const FittedModel& model, const RunOptions& run = {});

/// Each target's coefficients over the atoms.
Coefficients regress(MPI_Comm comm, const PointsView& atoms, const PointsView& targets,
                     const RegressOptions& options, const RunOptions& run = {});
Coefficients regress(MPI_Comm comm, const PointSource& atoms, const PointSource& targets,
                     const RegressOptions& options, const RunOptions& run = {});

/// Loads the points and solves a small sample, to foresee what cluster() or solve() would take.
Estimate estimate(MPI_Comm comm, const PointSource& points, const ClusterOptions& options,
                  const RunOptions& run = {});
Estimate estimate(MPI_Comm comm, const PointSource& points, const SolveOptions& options,
                  const RunOptions& run = {});

/// Only loads the points, and gives the notes that a job would give about them. Returns how many are missing.
Index inspect(MPI_Comm comm, const PointSource& points, const RunOptions& run);

}  // namespace ensc
