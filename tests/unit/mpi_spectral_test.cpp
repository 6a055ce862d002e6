#include <numbers>

#include "base/linalg.hpp"
#include "base/sampling.hpp"
#include "cluster/graph/affinity.hpp"
#include "cluster/scores/preservation.hpp"
#include "cluster/spectral/eigensolver.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

/// Signed rows that link vertex i only to those equal to it modulo `groups`, so components span the ranks.
Matrix grouped_links(Index size, Index groups, int links) {
  Random random(3);
  Matrix matrix = Matrix::Zero(size, size);
  for (Index i = 0; i < size; ++i) {
    for (int link = 0; link < links; ++link)
      matrix(i, i % groups + groups * random.below(size / groups)) = random.centred();
    matrix(i, i) = 0;
  }
  return matrix;
}

Matrix symmetric(const Matrix& links) { return (links.cwiseAbs() + links.cwiseAbs().transpose()) / 2; }

/// The `count` largest positive entries of each row, by `keys`.
Matrix keep_largest(const Matrix& values, const Matrix& keys, Index count) {
  Matrix kept = Matrix::Zero(values.rows(), values.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    std::vector<Id> order = first_ids(values.cols());
    std::partial_sort(order.begin(), order.begin() + count, order.end(),
                      [&](Id a, Id b) { return keys(i, a) > keys(i, b); });
    for (Index j = 0; j < count; ++j) kept(i, order[j]) = keys(i, order[j]) > 0 ? values(i, order[j]) : 0;
  }
  return kept;
}

void expect_dense_eigenpairs(const Matrix& weights, Index components, Index count,
                             const std::vector<Id>& groups = {}) {
  const Communicator comm(MPI_COMM_WORLD);
  const Graph graph(comm, Partition(comm, weights.rows()), own_rows(comm, weights));
  const Components found = find_components(graph);
  ASSERT_EQ(std::ssize(found.sizes), components);
  Eigensolver solver(graph, found, components, count, 0, groups);
  const Eigenpairs pairs = solver.converge(count);
  const Vector scales = weights.rowwise().sum().cwiseSqrt().cwiseInverse();
  const Matrix normalized = scales.asDiagonal() * weights * scales.asDiagonal();
  const Matrix vectors = gathered(comm, pairs.vectors);
  EXPECT_TRUE(solver.converged());
  EXPECT_LT((pairs.values - symmetric_eigenpairs(normalized).values.head(count)).cwiseAbs().maxCoeff(), 1e-7);
  EXPECT_LT((product(normalized, vectors) - vectors * pairs.values.asDiagonal()).colwise().norm().maxCoeff(), 2e-5);
  EXPECT_TRUE(column_products(vectors, vectors).isIdentity(1e-6));
}

Matrix cycle(Index size) {
  Matrix links = Matrix::Zero(size, size);
  for (Index i = 0; i < size; ++i) links(i, (i + 1) % size) = 1;
  return symmetric(links);
}

}  // namespace

TEST(MpiGraph, AffinitiesFollowTheirDefinitions) {
  const Communicator comm(MPI_COMM_WORLD);
  const Matrix rows = grouped_links(600, 4, 9);
  const auto built = [&](const char* name) {
    const Partition partition(comm, 600);
    const SparseRows links =
        links_of(comm, partition, CoefficientRows::of(own_rows(comm, rows)), Affinity::parse(name));
    return gathered(comm, dense(graph_of(comm, partition, {{links}}).weights(), 600));
  };
  const Matrix units = unit_rows(rows);
  Matrix products = row_products(units, units);
  products.diagonal().setZero();
  EXPECT_TRUE(built("sym").isApprox(symmetric(units), 1e-6));
  EXPECT_TRUE(built("top:3").isApprox(symmetric(unit_rows(keep_largest(rows, rows.cwiseAbs(), 3))), 1e-6));
  EXPECT_EQ(built("knn:4"), symmetric(keep_largest(Matrix::Ones(600, 600), products, 4)));
}

TEST(MpiSpectral, FindsEigenvalueOneEightTimes) {
  for (const Index count : {8, 11}) expect_dense_eigenpairs(symmetric(grouped_links(520, 8, 5)), 8, count);
}

TEST(MpiSpectral, FindsEightNearlyEqualEigenvalues) {
  expect_dense_eigenpairs(symmetric(grouped_links(520, 8, 5)) + 1e-7 * cycle(520), 1, 9);
}

TEST(MpiSpectral, AStartFromGroupsChangesNoEigenpair) {
  const Matrix weights = symmetric(grouped_links(520, 8, 5)) + 0.01 * cycle(520);
  for (const Id period : {8, 7, 1, 30}) {  // the near components, wrong ones, and too many
    std::vector<Id> groups = first_ids(520);
    for (Id& group : groups) group = group == 5 ? -1 : group % period;
    expect_dense_eigenpairs(weights, 1, 9, groups);
  }
}

TEST(MpiSpectral, HandlesPairedEigenvaluesAndTinyGraphs) {
  expect_dense_eigenpairs(cycle(300), 1, 6);
  expect_dense_eigenpairs(cycle(2), 1, 2);
  expect_dense_eigenpairs(cycle(5), 1, 5);
  expect_dense_eigenpairs(Matrix::Ones(30, 30) - Matrix::Identity(30, 30), 1, 4);
}

TEST(MpiSpectral, ConnectivityIsTheLaplaciansSecondEigenvalue) {
  const Communicator comm(MPI_COMM_WORLD);
  Matrix weights = Matrix::Zero(305, 305);
  weights.topLeftCorner(300, 300) = cycle(300);
  weights.block(300, 300, 2, 2) = weights.block(302, 302, 2, 2) = cycle(2);
  weights(0, 300) = weights(300, 0) = 1;
  std::vector<Id> classes(300, 0);
  classes.insert(classes.end(), {1, 1, 1, 1, 2});
  const std::vector<double> connectivity = measure_connectivity(comm, own_rows(comm, weights), classes, 3);
  EXPECT_NEAR(connectivity[0], 1 - std::cos(2 * std::numbers::pi / 300), 1e-9);
  EXPECT_EQ(connectivity[1], 0);
  EXPECT_TRUE(std::isnan(connectivity[2]));
}

}  // namespace ensc::test
