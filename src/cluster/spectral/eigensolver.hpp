#pragma once

#include "base/linalg.hpp"
#include "cluster/graph/components.hpp"
#include "kernels/products.hpp"
#include "kernels/sparse.hpp"

namespace ensc {

/// How far an eigensolver goes.
struct Effort {
  double looseness = 1;         ///< multiplies the tolerance
  Index most_products = 20000;  ///< with the graph, earlier calls included
};

/// The top eigenpairs of S^-1/2 W S^-1/2, by Chebyshev-filtered subspace iteration (Zhou and Saad, 2007).
/// A block method finds repeated eigenvalues. All calls are collective, and give the same bits on any ranks.
class Eigensolver {
 public:
  /// Only the first `count` components may have edges. Other vertices get zero rows. At most `capacity` pairs will
  /// be asked for. `groups` may label the vertices with near components, to start from.
  Eigensolver(const Graph& graph, const Components& components, Index count, Index capacity, std::uint64_t seed,
              std::span<const Id> groups = {});

  /// Iterates until the first `count` pairs have converged, and returns them with this rank's rows.
  /// The answer does not depend on earlier calls for fewer.
  Eigenpairs converge(Index count, Effort effort = {});

  /// Whether the last converge() reached its tolerance before the limit on products.
  [[nodiscard]] bool converged() const { return converged_; }

 private:
  using Block = kernels::Block<double>;
  void start(const Components& components, std::span<const Id> groups, std::uint64_t seed);
  template <class T>
  void step(kernels::Block<T> from, kernels::Recurrence weights, kernels::Block<T> to);
  template <class T>
  void filter(kernels::Block<T>& vectors, kernels::Block<T>& spare, Index most_degree);
  void cut_into_runs();
  void filter_roughly(Index most_degree);
  void rayleigh_ritz();

  const Graph& graph_;
  std::vector<double> normalized_;
  Index capacity_;
  Index width_ = 0;  // columns in use
  Index known_ = 0;  // leading columns that start as exact eigenvectors
  std::array<std::vector<double>, 2> memory_;
  Block vectors_;
  Block images_;  // the operator times vectors_, between filters
  Vector values_;
  Vector residuals_;
  std::vector<std::vector<kernels::SparseRun>> runs_;  // the operator in float32, by band of rows

  int rough_filters_ = 0;
  Index products_ = 0;
  bool converged_ = true;
};

}  // namespace ensc
