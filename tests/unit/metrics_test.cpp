#include <numbers>

#include "base/sampling.hpp"
#include "cluster/scores/theory.hpp"
#include "ensc/evaluation.hpp"
#include "support/problems.hpp"

namespace ensc::test {

TEST(Metrics, ScoresOfAWorkedExample) {
  const Scores scores = score_labels(std::vector{0, 0, 1, 1, 2, 2, 0}, std::vector{0, 0, 0, 1, 1, 1, -1});
  EXPECT_EQ(scores.missing, 1);
  EXPECT_DOUBLE_EQ(scores.accuracy, 4.0 / 6);
  EXPECT_NEAR(scores.nmi, (2.0 / 3 * std::log(2)) / (std::log(6) / 2), 1e-12);
  EXPECT_NEAR(scores.ari, (2 - 1.2) / (4.5 - 1.2), 1e-12);
  EXPECT_DOUBLE_EQ(score_labels(std::vector{-1, -1, 0}, std::vector{1, 1, 0}).accuracy, 1.0 / 3);
}

TEST(Metrics, AccuracyUsesTheBestOfAllMatchings) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::array<std::vector<Id>, 2> sides;
    for (auto& side : sides)
      std::generate_n(std::back_inserter(side), 40,
                      [&, kinds = 2 + random.below(4)] { return static_cast<Id>(random.below(kinds)); });
    std::vector<Id> matching = first_ids(5);
    int best = 0;
    do {
      int right = 0;
      for (int i = 0; i < 40; ++i) right += matching[sides[0][i]] == sides[1][i] ? 1 : 0;
      best = std::max(best, right);
    } while (std::ranges::next_permutation(matching).found);
    EXPECT_DOUBLE_EQ(score_labels(sides[0], sides[1]).accuracy, best / 40.0);
  }
}

namespace {

struct Checked {
  std::vector<Guarantee> guarantees;
  std::vector<bool> preserving;  // by the solve over all points
};

Checked check_and_solve(const Matrix& points, const std::vector<Id>& classes, Weights weights) {
  const Packed packed(points);
  const Coefficients solved = solve(MPI_COMM_SELF, points, {fixed_gamma(weights)});
  Checked checked{check_theory(Communicator(MPI_COMM_SELF), packed.atoms, classes, solved.gamma, weights.lambda),
                  {}};
  for (Index j = 0; j < points.rows(); ++j) {
    checked.preserving.push_back(
        std::ranges::all_of(solved.rows.indices_of(j), [&](Id atom) { return classes[atom] == classes[j]; }));
  }
  return checked;
}

}  // namespace

TEST(Theory, TheLemmaIsExactAndTheTheoremSufficient) {
  std::array<int, 3> seen{};  // not preserving, preserving, and guaranteed by the theorem
  for (int seed = 0; seed < 12; ++seed) {
    const Generated data = subspaces(3, 3, 5 + seed % 4, 25, 0, seed);
    const Checked checked = check_and_solve(data.points, data.labels, {0.5 + 0.04 * seed, 10.0 + 10 * (seed % 3)});
    for (std::size_t j = 0; j < data.labels.size(); ++j) {
      EXPECT_EQ(checked.guarantees[j].lemma_holds, checked.preserving[j]);
      EXPECT_TRUE(checked.preserving[j] || !checked.guarantees[j].theorem_holds);
      ++seen[checked.guarantees[j].theorem_holds ? 2 : checked.preserving[j] ? 1 : 0];
    }
  }
  EXPECT_GT(std::ranges::min(seen), 20);
}

TEST(Theory, CoherencesAreThoseOfTheOraclePoint) {
  const Generated data = subspaces(2, 3, 6, 20, 0.05, 3);
  const Matrix points = unit_rows(data.points);
  const Guarantee first = check_and_solve(points, data.labels, {0.8, 25}).guarantees[0];
  const Matrix own = points.middleRows(1, 19);
  const Vector delta =
      25 * (points.row(0).transpose() - own.transpose() * elastic_net(own, points.row(0), {0.8, 25}));
  EXPECT_NEAR(first.oracle_cosine, 0.8 / delta.norm(), 1e-9);
  EXPECT_NEAR(first.own_coherence, (own * delta.normalized()).cwiseAbs().maxCoeff(), 1e-9);
  EXPECT_NEAR(first.other_coherence, (points.bottomRows(20) * delta.normalized()).cwiseAbs().maxCoeff(), 1e-9);
}

// n evenly spaced lines in a plane, less the target's, have a symmetrised hull of inradius cos(pi / n).
TEST(Theory, TheInradiusBoundsHoldInAPlane) {
  std::array<int, 2> seen{};
  for (int seed = 0; seed < 30; ++seed) {
    const Index count = 5 + seed;
    const double lambda = 0.3 + 0.023 * seed;
    Matrix points = Matrix::Zero(count + 3, 4);
    for (Index i = 0; i < count; ++i) {
      const double angle = std::numbers::pi * static_cast<double>(i) / static_cast<double>(count);
      points.row(i).head(2) << std::cos(angle), std::sin(angle);
    }
    points.bottomRows(3) = unit_rows(normal_rows(3, 4, seed));
    std::vector<Id> classes(count, 0);
    classes.resize(count + 3, 1);
    const Checked checked = check_and_solve(points, classes, {lambda, 50});
    const double inradius = std::cos(std::numbers::pi / static_cast<double>(count));
    const double bound = inradius * inradius / (inradius + (1 - lambda) / lambda);
    for (Index j = 0; j < count; ++j) {
      EXPECT_GE(checked.guarantees[j].oracle_cosine, bound);  // Theorem 3.1
      const bool guaranteed = checked.guarantees[j].other_coherence <= bound;
      EXPECT_TRUE(checked.preserving[j] || !guaranteed);  // Theorem 3.2
      ++seen[guaranteed ? 1 : 0];
    }
  }
  EXPECT_GT(std::ranges::min(seen), 20);
}

}  // namespace ensc::test
