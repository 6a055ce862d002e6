#pragma once

#include <mpi.h>

#include <memory>

#include "ensc/error.hpp"
#include "ensc/options.hpp"
#include "ensc/results.hpp"

/// Elastic net subspace clustering. Every function is collective over `comm`, and takes the same matrices and
/// options on all its ranks. MPI must have been started with at least MPI_THREAD_FUNNELED. Nothing here prints or
/// exits; bad input throws ensc::Error on all ranks.
namespace ensc {

/// An Eigen matrix with one point per row; pass `matrix.transpose()` if they are columns.
/// Doubles in memory are read in place. Other types and expressions are copied.
class PointsView {
 public:
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

  template <class Derived>
  // NOLINTNEXTLINE(google-explicit-constructor)
  PointsView(const Eigen::DenseBase<Derived>& points) : rows_(points.rows()), columns_(points.cols()) {
    if constexpr (std::is_same_v<typename Derived::Scalar, double> &&
                  (Derived::Flags & Eigen::DirectAccessBit) != 0 && requires { points.derived().data(); }) {
      data_ = points.derived().data();
      row_step_ = points.derived().rowStride();
      column_step_ = points.derived().colStride();
    } else {
      copy_ = std::make_shared<Matrix>(points.derived().template cast<double>());
      data_ = copy_->data();
    }
  }

  [[nodiscard]] Eigen::Map<const Matrix, 0, Strides> view() const {
    return {data_, rows_, columns_, Strides(row_step_, column_step_)};
  }

 private:
  std::shared_ptr<Matrix> copy_;
  const double* data_ = nullptr;
  Index rows_;
  Index columns_;
  Index row_step_ = columns_;
  Index column_step_ = 1;
};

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
