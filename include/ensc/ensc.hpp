#pragma once

#include <mpi.h>

#include "ensc/error.hpp"
#include "ensc/options.hpp"
#include "ensc/points.hpp"
#include "ensc/results.hpp"

/// Elastic net subspace clustering. Every function is collective over `comm`, and takes the same matrices and
/// options on all its ranks. MPI must have been started with at least MPI_THREAD_FUNNELED, unless `comm` is
/// MPI_COMM_NULL, which runs in this process alone. Nothing here prints or exits; bad input throws ensc::Error on
/// all ranks.
namespace ensc {

Clustering cluster(MPI_Comm comm, const PointsView& points, const ClusterOptions& options,
                   const RunOptions& run = {});

/// Each point's coefficients over the others.
Coefficients solve(MPI_Comm comm, const PointsView& points, const SolveOptions& options = {},
                   const RunOptions& run = {});

/// Labels each new point by a vote of its largest coefficients over a clustering's exemplars.
Assignment predict(MPI_Comm comm, const PointsView& points, const Clustering& model, const RunOptions& run = {});

/// Each target's coefficients over the atoms.
Coefficients regress(MPI_Comm comm, const PointsView& atoms, const PointsView& targets,
                     const RegressOptions& options, const RunOptions& run = {});

}  // namespace ensc
