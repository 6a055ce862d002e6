#include "base/linalg.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

RegressOptions lp(double p, double gamma) { return {fixed_gamma({0.9, gamma}), Penalty::lp, p}; }

Vector pulls_of(const Matrix& atoms, const Vector& target, const Vector& coefficients, double gamma) {
  return atoms * (gamma * (target - atoms.transpose() * coefficients));
}

}  // namespace

TEST(Regress, TheElasticNetIsExactOnUnscaledAtoms) {
  Matrix atoms = normal_rows(200, 35, 1).array().colwise() * Vector(normal_rows(200, 1, 2)).array().exp();
  atoms.row(3).setZero();
  atoms.row(5) = atoms.row(6);
  const Vector target = 7 * normal_rows(35, 1, 3);
  for (const double lambda : {0.0, 0.3, 1.0}) {
    for (const double gamma : {0.01, 100.0})
      EXPECT_LT(violation(atoms, target, elastic_net(atoms, target, {lambda, gamma}), {lambda, gamma}), 1e-7);
  }
  EXPECT_TRUE(elastic_net(atoms, Vector::Zero(35), {0.9, 1}).isZero(0));
}

TEST(Regress, MinNormIsThePseudoInverse) {
  for (const auto [count, dimension, rank] : {std::array<Index, 3>{40, 8, 8}, {40, 8, 3}, {5, 20, 5}, {9, 20, 4}}) {
    // Built from its singular vectors, so the answer is known.
    const Matrix left = orthonormalized(normal_rows(count, rank, 1));
    const Matrix right = orthonormalized(normal_rows(dimension, rank, 2));
    const Vector values = Vector::LinSpaced(rank, 1e-3, 5);
    const Matrix atoms = left * values.asDiagonal() * right.transpose();
    const Matrix target = normal_rows(1, dimension, 3);
    std::string notes;
    RunOptions run;
    run.on_note = [&](const Note& note) { notes += note.text(); };
    const Matrix found = dense(regress(MPI_COMM_SELF, atoms, target, {{}, Penalty::min_norm}, run).rows, count);
    EXPECT_TRUE(found.isApprox(target * right * values.cwiseInverse().asDiagonal() * left.transpose(), 1e-9));
    EXPECT_EQ(notes.find("inconsistent") != std::string::npos, rank < dimension);
  }
}

TEST(Regress, ConvexPenaltiesHaveZeroGradient) {
  for (const Index count : {6, 80}) {
    const Matrix atoms = normal_rows(count, 10, 4);
    const Vector target = normal_rows(10, 1, 5);
    for (const double p : {1.1, 1.5, 2.0, 3.0, 8.0}) {
      const Eigen::ArrayXd found = regress_one(atoms, target, lp(p, 50));
      EXPECT_LT(
          (p * found.abs().pow(p - 1) * found.sign() - pulls_of(atoms, target, found, 50).array()).abs().maxCoeff(),
          1e-7)
          << p;
    }
  }
}

TEST(Regress, TheMaxPenaltyClosesItsDualityGap) {
  for (const double gamma : {0.05, 5.0, 500.0}) {
    const Matrix atoms = normal_rows(90, 12, 6);
    const Vector target = normal_rows(12, 1, 7);
    const Vector found = regress_one(atoms, target, lp(HUGE_VAL, gamma));
    const Vector residual = target - atoms.transpose() * found;
    const Vector dual = gamma * residual / std::max(1.0, pulls_of(atoms, target, found, gamma).lpNorm<1>());
    EXPECT_LT(found.cwiseAbs().maxCoeff() + gamma / 2 * residual.squaredNorm() - target.dot(dual) +
                  dual.squaredNorm() / (2 * gamma),
              1e-7);
  }
}

TEST(Regress, AConcavePenaltyIsSparserThanTheLassoAndStationary) {
  const Matrix atoms = unit_rows(normal_rows(100, 25, 8));
  const Vector target = normal_rows(25, 1, 9);
  const Eigen::ArrayXd found = regress_one(atoms, target, lp(0.5, 5));
  EXPECT_GT((found != 0).count(), 0);
  EXPECT_LT((found != 0).count(), (elastic_net(atoms, target, {1, 5}).array() != 0).count());
  EXPECT_LT((found == 0)
                .select(0, 0.5 * found.sign() / found.abs().sqrt() - pulls_of(atoms, target, found, 5).array())
                .abs()
                .maxCoeff(),
            1e-7);
}

TEST(Regress, MatchingPursuitRecoversPlantedSupports) {
  const Matrix atoms = unit_rows(normal_rows(500, 80, 10));
  RegressOptions options{{}, Penalty::lp, 0};
  options.model.nonzeros = 6;
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Vector planted = Vector::Zero(500);
    for (int i = 0; i < 4; ++i) planted[random.below(500)] = std::copysign(1 + random.uniform(), random.centred());
    const Vector found = regress_one(atoms, atoms.transpose() * planted, options);
    EXPECT_LT((found - planted).norm(), 1e-10);
    EXPECT_EQ((found.array() != 0).count(), (planted.array() != 0).count());
  }
}

TEST(Regress, LsrKeepsTheLargestOfEachLeaveOneOutRow) {
  const Matrix points = unit_rows(normal_rows(30, 8, 11));
  SolveOptions options{fixed_gamma({0, 10})};
  options.model.nonzeros = 29;
  const Coefficients whole = solve(MPI_COMM_SELF, points, options);
  EXPECT_LT(worst_violation(points, whole), 1e-10);
  options.model.nonzeros = 4;
  const Matrix kept = dense(solve(MPI_COMM_SELF, points, options).rows, 30);
  const Matrix all = dense(whole.rows, 30);
  for (Index j = 0; j < 30; ++j) {
    Vector sizes = all.row(j).cwiseAbs();
    std::sort(sizes.begin(), sizes.end(), std::greater());
    EXPECT_EQ(Matrix(kept.row(j)), Matrix((all.row(j).array().abs() >= sizes[3]).select(all.row(j), 0)));
  }
}

}  // namespace ensc::test
