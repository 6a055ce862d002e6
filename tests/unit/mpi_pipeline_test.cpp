#include "ensc/evaluation.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

ClusterOptions into(std::optional<int> clusters) {
  ClusterOptions options;
  options.clusters = clusters;
  return options;
}

ClusterOptions fixed(int clusters, double alpha, const char* affinity) {
  ClusterOptions options = into(clusters);
  options.model.alpha = alpha;
  options.affinity = Affinity::parse(affinity);
  options.eigenvectors = clusters;
  return options;
}

double accuracy(const std::vector<Id>& labels, const std::vector<Id>& classes) {
  return score_labels(std::span(labels).first(classes.size()), classes).accuracy;
}

}  // namespace

TEST(MpiPipeline, GivesTheSameBitsOnAnyRanksAndThreads) {
  const Communicator comm(MPI_COMM_WORLD);
  const Generated data = subspaces(4, 4, 34, 160, 0.9);  // too noisy for a clean answer
  ClusterOptions reduced = fixed(4, 5, "knn:6");
  reduced.reduce = 12;
  reduced.affine = true;
  for (const ClusterOptions& options : {into(5), into({}), reduced}) {
    RunOptions run;
    run.threads = 1;
    const Clustering alone = cluster(MPI_COMM_SELF, data.points, options, run);
    run.threads = 3;
    const Clustering shared = cluster(MPI_COMM_WORLD, data.points, options, run);
    EXPECT_EQ(shared.labels, alone.labels);
    EXPECT_EQ(comm.gather(shared.coefficients.rows.values), alone.coefficients.rows.values);
    EXPECT_EQ(comm.gather(shared.affinity.values), alone.affinity.values);
    EXPECT_EQ(gathered(comm, shared.embedding), alone.embedding);
    EXPECT_EQ(comm.gather(shared.distance), alone.distance);
    EXPECT_EQ(comm.gather(shared.confidence), alone.confidence);
    EXPECT_EQ(shared.levels.back().labels, alone.levels.back().labels);
  }
}

TEST(MpiPipeline, GivenEigenvectorsAskForThePlainSpectralStep) {
  const Generated data = subspaces(5, 3, 8, 60, 0.25, 2);
  ClusterOptions options = into(5);
  options.eigenvectors = 6;
  const Clustering best = cluster(MPI_COMM_WORLD, data.points, options);
  ASSERT_EQ(best.candidates.size(), 1U);
  const Candidate& chosen = best.candidates[0];
  EXPECT_TRUE(chosen.cutting == Cutting::spectral && chosen.eigenvectors == 6);
  options.model.alpha = chosen.alpha;
  options.affinity = chosen.affinity;
  const Clustering recipe = cluster(MPI_COMM_WORLD, data.points, options);
  EXPECT_EQ(recipe.labels, best.labels);
  EXPECT_EQ(recipe.verdict, Verdict::not_assessed);
}

TEST(MpiPipeline, FindsTheNumberOfSubspacesAndTheirDimension) {
  for (const auto [count, dimension] : {std::array{2, 3}, {3, 2}, {9, 4}}) {
    const Generated data = subspaces(count, dimension, 24, 45, 0.1, 1);
    ClusterOptions options = into({});
    options.max_clusters = 16;
    const Clustering found = cluster(MPI_COMM_WORLD, data.points, options);
    EXPECT_EQ(found.counts[0].clusters, count);
    EXPECT_EQ(accuracy(found.labels, data.labels), 1);
    EXPECT_EQ(found.subspaces.dimensions, std::vector<Id>(count, dimension));
    for (std::size_t i = 0; i < found.distance.size(); ++i)
      EXPECT_TRUE(found.distance[i] < 0.2 && found.next_distance[i] > 0.4);
  }
}

TEST(MpiPipeline, StraysDoNotTakeACluster) {
  const Generated data = subspaces(3, 3, 12, 100, 0.01);
  for (const double apart : {0.01, 0.5}) {  // a component of their own, or hanging on
    Matrix points(304, 12);
    points << data.points, normal_rows(1, 12, 5).replicate(4, 1) + apart * normal_rows(4, 12, 6);
    const Clustering found = cluster(MPI_COMM_WORLD, points, fixed(3, 10, "top:3"));
    EXPECT_EQ(accuracy(found.labels, data.labels), 1);
    EXPECT_GE(std::ranges::min(found.labels), 0);
  }
}

TEST(MpiPipeline, ARareClassKeepsItsCluster) {
  Generated data = subspaces(3, 3, 20, 700, 0.02);
  data.labels.resize(1415);
  EXPECT_EQ(cluster(MPI_COMM_WORLD, data.points.topRows(1415), fixed(3, 3, "sym")).labels, data.labels);
  data.labels.resize(1400);  // but not at the price of merging two others
  EXPECT_EQ(accuracy(cluster(MPI_COMM_WORLD, data.points.topRows(1415), fixed(2, 3, "sym")).labels, data.labels),
            1);
}

TEST(MpiPipeline, WhatReduceLeavesOfAPointMayBeNothing) {
  Matrix points = Matrix::Zero(102, 14);
  points.topLeftCorner(100, 12) = subspaces(2, 3, 12, 50, 0).points;
  points(100, 12) = points(101, 13) = 1;
  ClusterOptions options = fixed(2, 10, "sym");
  options.reduce = 6;
  const std::vector<Id> labels = cluster(MPI_COMM_WORLD, points, options).labels;
  EXPECT_EQ(std::vector(labels.begin() + 99, labels.end()), std::vector({1, -1, -1}));
}

TEST(MpiPipeline, SurplusComponentsMergeByTheirCommonSubspace) {
  // Each of three planes holds two narrow arcs, too far apart to link.
  Matrix points = Matrix::Zero(180, 6);
  std::vector<Id> planes;
  for (Index i = 0; i < 180; ++i) {
    const double angle = 0.01 * static_cast<double>(i % 30) + (i / 30 % 2 == 0 ? 0 : 1.5);
    planes.push_back(static_cast<Id>(i / 60));
    points.row(i).segment(2 * (i / 60), 2) << std::cos(angle), std::sin(angle);
  }
  const Clustering found = cluster(MPI_COMM_WORLD, points, fixed(3, 3, "top:5"));
  EXPECT_EQ(found.labels, planes);
  EXPECT_EQ(accuracy(cluster(MPI_COMM_WORLD, points, fixed(6, 3, "top:5")).labels, planes), 0.5);
}

TEST(MpiPipeline, SeparatesMotionsAndPredictsNewPoints) {
  GenerateOptions scene{GenerateOptions::Kind::motion, 3, 3, 40, 120, 0.001, 4};
  const Generated data = generate(scene, {0, 360});
  const auto even = Eigen::seq(0, 359, 2);
  ClusterOptions options = into(3);
  options.affine = true;
  const Clustering model = cluster(MPI_COMM_WORLD, data.points(even, Eigen::indexing::all), options);
  const Assignment all = predict(MPI_COMM_WORLD, data.points, model);
  EXPECT_GT(accuracy(all.labels, data.labels), 0.97);
  EXPECT_EQ(all.labels[0], model.labels[0]);
  EXPECT_NE(error_of(Failure::bad_input, [&] { predict(MPI_COMM_WORLD, data.points.leftCols(39), model); })
                .find("40 features"),
            std::string::npos);
}

TEST(MpiPipeline, VariantsCluster) {
  const Generated data = subspaces(3, 4, 30, 70, 0.02);
  ClusterOptions options = into(3);
  options.model.method = Method::omp;
  options.model.nonzeros = 4;
  EXPECT_EQ(accuracy(cluster(MPI_COMM_WORLD, data.points, options).labels, data.labels), 1);
  options.model = fixed_gamma({0, 10});
  EXPECT_EQ(accuracy(cluster(MPI_COMM_WORLD, data.points, options).labels, data.labels), 1);
}

TEST(MpiPipeline, TakesAnyEigenLayoutAndVeryFewPoints) {
  const Eigen::MatrixXd columns = Eigen::Matrix2d({{1, 1}, {0, 1}});
  EXPECT_EQ(cluster(MPI_COMM_WORLD, columns.transpose(), into(2)).labels, std::vector({0, 1}));
  EXPECT_EQ(cluster(MPI_COMM_WORLD, columns.cast<float>(), into(1)).labels, std::vector({0, 0}));
  EXPECT_NE(
      error_of(Failure::bad_input, [] { cluster(MPI_COMM_WORLD, Matrix::Ones(9, 3), into(2)); }).find("1 distinct"),
      std::string::npos);
}

TEST(MpiPipeline, ReadsFloatAndSparsePointsInPlace) {
  MatrixOf<float> points = subspaces(3, 3, 12, 40, 0.1).points.cast<float>().cwiseMax(-0.1F).array() + 0.1F;
  const SparseRows expected = solve(MPI_COMM_WORLD, points.cast<double>()).rows;
  Eigen::SparseMatrix<float, Eigen::RowMajor> by_row = points.sparseView();
  const Eigen::SparseMatrix<double, Eigen::ColMajor, Index> by_column = by_row.cast<double>();
  const Eigen::SparseMatrix<float> transposed = by_row.transpose();
  for (const PointsView& view : {PointsView(points), PointsView(by_row), PointsView(by_column),
                                 PointsView(transposed.transpose()), PointsView(2 * by_row)}) {
    const SparseRows found = solve(MPI_COMM_WORLD, view).rows;
    EXPECT_EQ(found.indices, expected.indices);
    EXPECT_TRUE(dense(found, 120).isApprox(dense(expected, 120), 1e-9));
  }
  const PointsView of_dense(points);
  const PointsView of_sparse(by_row);
  points(0, 0) = by_row.valuePtr()[0] = 77;
  EXPECT_EQ(of_dense.dense_rows(0, 1)(0), 77);
  EXPECT_EQ(of_sparse.sparse()->values(0, 1)[0], 77);
}

TEST(MpiPipeline, NonConvergenceIsAFieldAndATypedNote) {
  std::vector<Note::Topic> warnings;
  RunOptions run;
  run.on_note = [&](const Note& note) {
    EXPECT_EQ(note.text().find("--"), std::string::npos);
    if (note.severity == Note::Severity::warning) warnings.push_back(note.topic);
  };
  EXPECT_TRUE(solve(MPI_COMM_SELF, normal_rows(40, 5, 0), {}, run).converged);
  EXPECT_FALSE(solve(MPI_COMM_SELF, normal_rows(40, 5, 0), {fixed_gamma({0.9, 1e14})}, run).converged);
  EXPECT_EQ(warnings, std::vector{Note::Topic::not_converged});
}

TEST(MpiPipeline, RefusesMatricesThatDifferBetweenRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  if (comm.size() == 1) GTEST_SKIP() << "needs two ranks";
  Matrix points = normal_rows(900, 3, 0);
  SolveOptions options;
  options.model.alpha = 5 + comm.rank();
  EXPECT_EQ(
      error_of(Failure::bad_input, [&] { solve(MPI_COMM_WORLD, points, options); }).find("the options differ"), 0);
  points(301, 1) += comm.rank();
  EXPECT_NE(error_of(Failure::bad_input, [&] { solve(MPI_COMM_WORLD, points); }).find("differs"),
            std::string::npos);
}

TEST(MpiPipeline, ACallbackThatThrowsFailsEveryRank) {
  RunOptions run;
  run.on_note = [](const Note&) { throw std::runtime_error("no room in the log"); };
  EXPECT_EQ(error_of(Failure::running, [&] { solve(MPI_COMM_WORLD, normal_rows(20, 3, 0), {}, run); }),
            "no room in the log");
}

}  // namespace ensc::test
