#include "base/sampling.hpp"
#include "cluster/community/coarse_graph.hpp"
#include "cluster/community/consensus.hpp"
#include "cluster/community/linkage.hpp"
#include "cluster/community/merge_tree.hpp"
#include "cluster/community/resolution.hpp"
#include "ensc/evaluation.hpp"
#include "parallel/distribute.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

constexpr Index kVertices = 1200;
constexpr Id kBlocks = 6;

Id block_of_vertex(Index vertex) { return static_cast<Id>(vertex % kBlocks); }

/// Each vertex has eight heavy edges within its block, and a light one to anywhere.
Matrix planted_weights(std::uint64_t seed) {
  Matrix weights = Matrix::Zero(kVertices, kVertices);
  Random random(seed);
  for (Index i = 0; i < kVertices; ++i) {
    for (int edge = 0; edge < 8; ++edge)
      weights(i, block_of_vertex(i) + kBlocks * random.below(kVertices / kBlocks)) += 0.5 + random.uniform();
    weights(i, random.below(kVertices)) += 0.4 * random.uniform();
  }
  weights.diagonal().setZero();
  return weights + weights.transpose();
}

VolumeGraph distributed(const Communicator& comm, const Matrix& weights) {
  const Partition partition(comm, weights.rows());
  return {Graph(comm, partition, own_rows(comm, weights)), std::vector<double>(partition.mine().size(), 1)};
}

std::vector<Id> planted_labels() {
  std::vector<Id> labels(kVertices);
  for (Index i = 0; i < kVertices; ++i) labels[i] = block_of_vertex(i);
  return labels;
}

}  // namespace

TEST(MpiCommunity, ModularityIsThatOfItsDefinition) {
  const Communicator comm(MPI_COMM_WORLD);
  const Matrix weights = planted_weights(0);
  const Vector degrees = weights.rowwise().sum();
  const Matrix excess = (weights - degrees * degrees.transpose() / degrees.sum()) / degrees.sum();
  const std::vector<Id> labels = planted_labels();
  double expected = 0;
  for (Index i = 0; i < kVertices; ++i) {
    for (Index j = 0; j < kVertices; ++j) expected += labels[i] == labels[j] ? excess(i, j) : 0;
  }
  const VolumeGraph graph = distributed(comm, weights);
  EXPECT_NEAR(graph.modularity(labels, kBlocks), expected, 1e-10);
}

TEST(MpiCommunity, FindsPlantedBlocksThroughACoarseGraphThatIsTheSameOnAnyRanks) {
  const Communicator world(MPI_COMM_WORLD);
  const Communicator alone(MPI_COMM_SELF);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Matrix weights = planted_weights(seed);
    const VolumeGraph graph = distributed(world, weights);
    const CoarseGraph coarse(graph, 12, CoarseGraph::Limits{200, 1'000'000});
    ASSERT_LE(coarse.graph().vertices(), 200);
    EXPECT_NEAR(coarse.graph().volume(), weights.sum(), 1e-7);
    EXPECT_EQ(
        coarse.graph().weights.values,
        CoarseGraph(distributed(alone, weights), 12, CoarseGraph::Limits{200, 1'000'000}).graph().weights.values);
    const CountWanted wanted{kBlocks, 0.04, 0.1, seed};
    for (const auto& labels : {cut_at_resolution(coarse.graph(), wanted), cut_by_merging(coarse.graph(), wanted)})
      EXPECT_EQ(score_labels(world.gather(coarse.project(labels)), planted_labels()).accuracy, 1);
  }
}

TEST(MpiCommunity, EachMergeJoinsTheTwoGroupsThatAreMostLinkedForTheirVolumes) {
  constexpr Index count = 30;
  const Communicator alone(MPI_COMM_SELF);
  const Matrix half = normal_rows(count, count, 4).cwiseAbs();
  Matrix weights = half + half.transpose();
  weights.diagonal().setZero();
  const MergeTree tree(CoarseGraph(distributed(alone, weights), count).graph(), {first_ids(count), count}, 0);
  for (Index groups = count; groups > 1; --groups) {
    std::vector<Id> expected = tree.at(groups);
    Matrix members = Matrix::Zero(count, groups);
    for (Index i = 0; i < count; ++i) members(i, expected[i]) = 1;
    const Matrix between = members.transpose() * weights * members;
    const Vector volumes = between.rowwise().sum();
    Matrix pulls = between.cwiseQuotient(volumes * volumes.transpose());
    pulls.diagonal().setZero();
    Id one = 0;
    Id other = 0;
    pulls.maxCoeff(&one, &other);
    std::ranges::replace(expected, other, one);
    renumber(expected);
    EXPECT_EQ(tree.at(groups - 1), expected);
  }
}

TEST(MpiCommunity, TheWidestGapIsAtThePlantedCountAndNoCutCrossesAWall) {
  const Communicator comm(MPI_COMM_WORLD);
  const VolumeGraph graph = distributed(comm, planted_weights(2));
  const CoarseGraph whole(graph, kBlocks);
  const std::vector<double> gaps = MergeTree(whole.graph(), find_communities(whole.graph(), 40, 0), 0).gaps(50);
  EXPECT_EQ(std::ranges::max_element(gaps) - gaps.begin(), kBlocks);
  std::vector<Id> walls = first_ids(kVertices);
  for (Id& wall : walls) wall %= 2;
  const CoarseGraph coarse(graph, 12, CoarseGraph::Limits{200, 1'000'000}, walls);
  std::vector<Id> labels =
      comm.gather(coarse.project(cut_by_merging(coarse.graph(), {2, 0.04, 0.1, 0}, coarse.walls())));
  renumber(labels);
  EXPECT_EQ(labels, walls);
}

TEST(MpiCommunity, EachLinkageJoinsTheTwoClustersWithTheLeastMeanCost) {
  constexpr Index count = 25;
  const Matrix half = normal_rows(count, count, 4);
  const Matrix costs = half + half.transpose();
  for (Index clusters = count; clusters > 1; --clusters) {
    const std::vector<Id> before = agglomerate(costs, clusters);
    const std::vector<Id> after = agglomerate(costs, clusters - 1);
    Matrix shares = Matrix::Zero(count, clusters);
    for (Index i = 0; i < count; ++i)
      shares(i, before[i]) = 1.0 / static_cast<double>(std::ranges::count(before, before[i]));
    Matrix means = shares.transpose() * costs * shares;
    means.diagonal().setConstant(HUGE_VAL);
    Id one = 0;
    Id other = 0;
    means.minCoeff(&one, &other);
    std::vector<Id> expected = before;
    std::ranges::replace(expected, other, one);
    renumber(expected);
    EXPECT_EQ(after, expected);
  }
}

TEST(MpiCommunity, PolishingReturnsMisplacedVertices) {
  const Communicator comm(MPI_COMM_WORLD);
  std::vector<Id> labels = planted_labels();
  for (Index i = 0; i < kVertices; i += 7) labels[i] = 0;
  distributed(comm, planted_weights(1)).polish(labels, kBlocks, 0.1);
  EXPECT_EQ(labels, planted_labels());
}

TEST(MpiCommunity, TheConsensusMendsErrorsThatVotersDoNotShare) {
  const Communicator comm(MPI_COMM_WORLD);
  const Range mine = Partition(comm, kVertices).mine();
  std::vector<std::vector<Id>> voters(5);
  for (Id voter = 0; voter < 5; ++voter) {
    for (Index i = mine.begin; i < mine.end; ++i)
      voters[voter].push_back((block_of_vertex(i) + voter + (i % 5 == voter ? 1 : 0)) % kBlocks);
  }
  const std::vector<OwnLabels> views(voters.begin(), voters.end());
  EXPECT_EQ(comm.gather(find_consensus(comm, views, kBlocks, 1)), planted_labels());
}

TEST(MpiCommunity, AgreementIsOneForTheSameSetsAndZeroByChance) {
  const Communicator comm(MPI_COMM_SELF);
  const std::vector<Id> halves{0, 0, 0, 0, 1, 1, 1, 1};
  const auto against = [&](const std::vector<Id>& other) {
    return measure_agreement(comm, halves, std::vector<OwnLabels>{other}, 3);
  };
  EXPECT_EQ(against({1, 1, 1, 1, 0, 0, 0, 0}), std::vector(8, 1.0F));
  EXPECT_EQ(against({0, 1, 0, 1, 0, 1, 0, 1}), std::vector(8, 0.0F));
  EXPECT_FLOAT_EQ(against({0, 0, 2, 2, 1, 1, 1, 1})[0], (0.5 - 0.2) / (1 - 0.2));
}

}  // namespace ensc::test
