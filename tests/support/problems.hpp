#pragma once

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "ensc/ensc.hpp"
#include "parallel/node_team.hpp"
#include "points/source/generate.hpp"
#include "solve/orgen/batch.hpp"
#include "solve/screen/screen.hpp"

// Test data, and checks of the mathematics that use plain Eigen and none of the solver.
namespace ensc::test {

Matrix normal_rows(Index rows, Index columns, std::uint64_t seed);
Matrix unit_rows(Matrix rows);
/// Unit rows with one dominant direction. Column k then has a deviation of `size` / (k + 1)^`decay`.
Matrix image_like(Index rows, Index columns, double size = 1, double decay = 1);
Generated subspaces(Index count, Index dimension, Index features, Index size, double noise, std::uint64_t seed = 0);

Matrix dense(const SparseRows& rows, Index columns);
Vector dense(const Solution& solution, Index atoms);
/// All ranks' rows.
Matrix gathered(const Communicator& comm, const Matrix& own);

struct Weights {
  double lambda;
  double gamma;
};
Model fixed_gamma(Weights weights);
double objective(const Matrix& atoms, const Vector& target, const Vector& coefficients, Weights weights);
/// The worst optimality condition, over the atoms not marked in `barred`.
double violation(const Matrix& atoms, const Vector& target, const Vector& coefficients, Weights weights,
                 const std::vector<bool>& barred = {});
/// The worst over all distinct points of a one-rank self-expression result. Also checks gamma.
double worst_violation(const Matrix& points, const Coefficients& result);

/// One target's coefficients, by the library on this rank alone.
Vector regress_one(const Matrix& atoms, const Vector& target, const RegressOptions& options);
Vector elastic_net(const Matrix& atoms, const Vector& target, Weights weights);

/// A matrix as a packed dictionary on this rank alone, in the order of directions.
class Packed {
 public:
  explicit Packed(Matrix values);
  [[nodiscard]] Problem problem(const Model& model) const { return {*screen, table, low_rank, atoms, true, model}; }
  [[nodiscard]] Task task(Id slot) const { return {ids[slot], {{slot_at(slot)}, {}, {}}}; }

  Matrix rows;
  std::vector<double> scales;
  Atoms atoms;
  std::vector<Id> ids;
  std::optional<Screen> screen;
  GramTable table;
  LowRankPart low_rank;
};

/// This rank's rows, without the zeros.
SparseRows own_rows(const Communicator& comm, const Matrix& matrix);

/// The message of the Error that `work` throws, which must be of the given kind.
std::string error_of(Failure failure, const std::function<void()>& work);

}  // namespace ensc::test
