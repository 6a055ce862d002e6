#include "solve/orgen/orgen.hpp"
#include "solve/subsolvers/small_problem.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

SolveOptions with_alpha(double lambda, double alpha) {
  SolveOptions options;
  options.model.lambda = lambda;
  options.model.alpha = alpha;
  return options;
}

/// Kinds of data that break active-set methods.
Matrix awkward_points(int kind, Index count, Index dimension, std::uint64_t seed) {
  Matrix points = normal_rows(count, dimension, seed);
  if (kind == 1) points = points.cwiseSign().cwiseMax(0);                                     // ties
  if (kind == 2) points = (points * 0.8).array().round();                                     // ties and copies
  if (kind == 3) points = normal_rows(count, 2, seed) * normal_rows(2, dimension, seed + 1);  // dependent atoms
  if (kind == 4) points = points.array() * 0.01 + 1;                                          // nearly collinear
  if (kind == 5)
    points.bottomRows(count / 2) = points.topRows(count / 2) + 1e-4 * points.bottomRows(count / 2);  // near copies
  return points;
}

/// Solves for a few points, cold and then from a solution for another alpha. Returns their mean support.
double expect_exact_by_any_path(const Packed& packed, double lambda, double alpha) {
  std::vector<Task> cold;
  for (Id slot = 0; slot < packed.rows.rows(); slot += static_cast<Id>(packed.rows.rows() / 8))
    cold.push_back(packed.task(slot));
  const auto solve_at = [&](double at, const std::vector<Task>& tasks) {
    return solve_here(pursuit_solver(packed.problem(with_alpha(lambda, at).model)), tasks);
  };
  const std::vector<Solution> solutions = solve_at(alpha, cold);
  const std::vector<Solution> starts = solve_at(1 + alpha / 4, cold);
  std::vector<Task> warm = cold;
  double support = 0;
  for (std::size_t i = 0; i < cold.size(); ++i) {
    std::vector<bool> barred(packed.rows.rows());
    barred[cold[i].target] = true;
    EXPECT_LT(violation(packed.rows, packed.rows.row(cold[i].target), dense(solutions[i], packed.rows.rows()),
                        {lambda, solutions[i].facts.gamma}, barred),
              1e-8)
        << "lambda " << lambda << ", alpha " << alpha;
    support += static_cast<double>(solutions[i].atoms.size()) / static_cast<double>(cold.size());
    warm[i].start = starts[i];
  }
  EXPECT_TRUE(std::ranges::equal(solutions, solve_at(alpha, warm), {}, &Solution::values, &Solution::values))
      << "lambda " << lambda << ", alpha " << alpha;
  return support;
}

}  // namespace

TEST(Solver, MeetsTheOptimalityConditionsOnRandomProblems) {
  Random random(7);
  for (int trial = 0; trial < 90; ++trial) {
    const Matrix points =
        awkward_points(trial % 6, 4 + random.below(110), 2 + random.below(trial % 4 == 0 ? 70 : 12), trial);
    const std::array lambdas{1.0, 1.0, 0.999999, 0.9, 0.5, 0.05};
    SolveOptions options = with_alpha(lambdas[random.below(6)], 1 + std::pow(10, 5 * random.uniform() - 1));
    if (trial % 5 == 0)
      options.model.solver = {1 + static_cast<int>(random.below(4)), 1 + static_cast<int>(random.below(6))};
    const Coefficients result = solve(MPI_COMM_SELF, points, options);
    EXPECT_LT(worst_violation(points, result), 1e-7) << "trial " << trial;
    EXPECT_LT(result.worst_violation, 1e-7) << "trial " << trial;
  }
}

TEST(Solver, HandlesSupportsOfHundreds) {
  for (const Index dimension : {3, 260}) {  // past the dimension, and within it
    const Matrix atoms = unit_rows(normal_rows(dimension == 3 ? 3000 : 330, dimension, 1));
    const Vector target = unit_rows(normal_rows(1, dimension, 2)).transpose();
    const Weights weights{dimension == 3 ? 0.01 : 0.9, 1000};
    const Vector coefficients = elastic_net(atoms, target, weights);
    EXPECT_GT((coefficients.array() != 0).count(), 200);
    EXPECT_LT(violation(atoms, target, coefficients, weights), 1e-8);
  }
}

TEST(Solver, EstimatesCostNoExactness) {
  const Packed packed(image_like(8300, 101, 4, 0.6));
  ASSERT_TRUE(packed.screen->quantizer().has_estimates());
  for (const double alpha : {2, 30, 500}) {
    for (const double lambda : {0.9, 1.0}) expect_exact_by_any_path(packed, lambda, alpha);
  }
}

// From where it does nearly all, through where its iteration is given up, to where it is not used.
TEST(Solver, TheLowRankPartCostsNoExactness) {
  for (const double decay : {1.5, 0.7}) {
    const Packed packed(image_like(900, 80, 0.2, decay));
    ASSERT_TRUE(packed.low_rank.suffices(100, 0.05));
    EXPECT_GT(expect_exact_by_any_path(packed, 0.5, 20), 100);
    for (const double alpha : {50, 150, 400, 1000, 5000}) expect_exact_by_any_path(packed, 0.8, alpha);
  }
}

TEST(Solver, BlockPivotingGivesTheBitsOfAnyOtherPath) {
  const Packed packed(unit_rows(normal_rows(330, 400, 1)));
  EXPECT_GT(expect_exact_by_any_path(packed, 0.9, 5), 100);
  EXPECT_GT(expect_exact_by_any_path(packed, 1, 50), 250);
}

TEST(Solver, GivesTheOracleRegionOfRemark31) {
  Matrix columns(3, 4);
  columns << -0.55, -0.82, -0.05, 0.22, 0.22, 0.57, 0.84, 0.78, -0.80, 0, 0.55, 0.58;
  const Vector target = Eigen::Vector3d(0.22, 0.72, 0.66);
  for (const auto& [lambda, cosine] : {std::pair{0.88, 0.768673}, {0.95, 0.751003}}) {
    const Vector coefficients = elastic_net(columns.transpose(), target, {lambda, 10});
    EXPECT_NEAR(lambda / (10 * (target - columns * coefficients)).norm(), cosine, 1e-6);
  }
}

TEST(Solver, TheObjectiveFallsEachRound) {
  const std::atomic<bool> never = false;
  for (const Index dimension : {12, 60}) {
    const Packed packed(unit_rows(normal_rows(1500, dimension, 3)));
    const Weights weights{0.9, 30};
    Model model = fixed_gamma(weights);
    model.solver = {3, 8};
    const Problem problem = packed.problem(model);
    const auto searcher = packed.screen->searcher(never);
    Workspace workspace(packed.atoms);
    for (Id slot = 0; slot < 5; ++slot) {
      Orgen orgen(problem, make_tuned_policy(problem));
      orgen.start(packed.task(slot), workspace);
      std::vector<double> values{weights.gamma / 2};
      std::vector<Id> support;
      for (bool more = true; more;) {
        searcher->search(std::array{&orgen.inquiry()});
        more = orgen.advance(workspace);
        if (std::exchange(support, orgen.solution().atoms) == support) continue;
        values.push_back(
            objective(packed.rows, packed.rows.row(packed.ids[slot]), dense(orgen.solution(), 1500), weights));
      }
      EXPECT_GT(values.size(), 4U);
      EXPECT_EQ(std::ranges::adjacent_find(values, std::less_equal()), values.end());
    }
  }
}

TEST(Solver, OnlyAtomsInTheOracleRegionChangeASolution) {
  const Weights weights{0.8, 20};
  for (int seed = 0; seed < 5; ++seed) {
    const Matrix atoms = unit_rows(normal_rows(30, 6, seed));
    const Vector target = unit_rows(normal_rows(1, 6, seed + 50)).transpose();
    const Vector before = elastic_net(atoms, target, weights);
    const Vector delta = weights.gamma * (target - atoms.transpose() * before);
    const Matrix extra = unit_rows(normal_rows(200, 6, seed + 100));
    std::array<std::vector<Index>, 2> sides;  // outside and inside
    for (Index i = 0; i < extra.rows(); ++i)
      sides[std::abs(extra.row(i).dot(delta)) > weights.lambda ? 1 : 0].push_back(i);
    ASSERT_FALSE(sides[0].empty() || sides[1].empty());
    const auto with = [&](const std::vector<Index>& added) {
      Matrix more(30 + added.size(), 6);
      more << atoms, extra(added, Eigen::indexing::all);
      return elastic_net(more, target, weights);
    };
    const Vector unchanged = with(sides[0]);
    EXPECT_EQ(Vector(unchanged.head(30)), before);
    EXPECT_TRUE(unchanged.tail(sides[0].size()).isZero(0));
    EXPECT_NE(with({sides[1][0]})[30], 0);
  }
}

TEST(Solver, TheResultDoesNotDependOnThePath) {
  for (int kind = 0; kind < 3; ++kind) {
    for (const double lambda : {0.9, 1.0}) {
      const Matrix points = awkward_points(kind, 150, kind == 0 ? 40 : 7, 9);
      SolveOptions options = with_alpha(lambda, 20);
      const SparseRows usual = solve(MPI_COMM_SELF, points, options).rows;
      for (const SolverOptions solver :
           {SolverOptions{1, 2}, {150, 0}, {0, 0, Subsolver::lars}, {0, 0, Subsolver::gpsr}}) {
        options.model.solver = solver;
        const SparseRows other = solve(MPI_COMM_SELF, points, options).rows;
        EXPECT_TRUE(other.indices == usual.indices && other.values == usual.values)
            << "kind " << kind << ", lambda " << lambda << ", first " << solver.first_active;
      }
    }
  }
}

TEST(Solver, AWarmStartGivesTheSameBits) {
  const Packed packed(unit_rows(subspaces(3, 4, 36, 100, 0.1).points));
  std::vector<Task> cold;
  for (Id slot = 0; slot < 300; slot += 7) cold.push_back(packed.task(slot));
  std::vector<Task> warm = cold;
  const auto starts = solve_here(pursuit_solver(packed.problem(with_alpha(0.9, 5).model)), cold);
  for (std::size_t i = 0; i < warm.size(); ++i) warm[i].start = starts[i];
  const BatchSolver solver = pursuit_solver(packed.problem(with_alpha(0.9, 80).model));
  EXPECT_TRUE(std::ranges::equal(solve_here(solver, cold), solve_here(solver, warm), {}, &Solution::values,
                                 &Solution::values));
}

// Each alone, without the finish that ORGEN adds.
TEST(Solver, TheSubsolversAgree) {
  for (int seed = 0; seed < 12; ++seed) {
    const Weights weights{seed % 2 == 0 ? 1 : 0.7, 15};
    const Matrix atoms = unit_rows(normal_rows(40, 15, seed));
    const Vector target = unit_rows(normal_rows(1, 15, seed + 20)).transpose();
    const Matrix hessian =
        atoms * atoms.transpose() + Matrix::Identity(40, 40) * (1 - weights.lambda) / weights.gamma;
    const Vector correlations = atoms * target;
    const Vector expected = elastic_net(atoms, target, weights);
    SmallMemory memory;
    const auto gpsr_alone =
        +[](const SmallProblem& small, Vector& values) { solve_by_gpsr(small, values, 20'000); };
    for (const auto subsolver : {solve_by_feature_sign, solve_by_lars, gpsr_alone}) {
      Vector coefficients = Vector::Zero(40);
      subsolver({block_of(hessian), {correlations.data(), 40}, weights.lambda / weights.gamma, 1e-13, memory},
                coefficients);
      EXPECT_LT(violation(atoms, target, coefficients, weights), 1e-6);
      EXPECT_LT((coefficients - expected).norm(), 1e-4);
    }
  }
}

TEST(Solver, FeatureSignSurvivesAStartOnDependentAtoms) {
  const Matrix atoms = normal_rows(60, 5, 1);
  const Vector target = normal_rows(5, 1, 2);
  const Matrix hessian = atoms * atoms.transpose();
  const Vector correlations = atoms * target;
  Vector coefficients = normal_rows(60, 1, 3);
  SmallMemory memory;
  solve_by_feature_sign({block_of(hessian), {correlations.data(), 60}, 1e-3, 1e-13, memory}, coefficients);
  EXPECT_LT(violation(atoms, target, coefficients, {1, 1000}), 1e-8);
}

// The search's rounding is then larger than the best product.
TEST(Solver, FindsTheNearestAtomOfANearlyOrthogonalTarget) {
  for (const Index dimension : {10, 40}) {
    for (const double cosine : {1e-8, 1e-9, 1e-10, 1e-11}) {
      Matrix rows = normal_rows(1100, dimension, 5);
      rows.col(0) *= cosine;
      rows.row(0) = Vector::Unit(dimension, 0);
      const Packed packed(unit_rows(rows));
      const auto slot = static_cast<Id>(std::ranges::find(packed.ids, 0) - packed.ids.begin());
      Model model = with_alpha(0.9, 5).model;
      for (const Method method : {Method::elastic_net, Method::omp}) {
        model.method = method;
        const Solution solution = solve_here(pursuit_solver(packed.problem(model)), {packed.task(slot)})[0];
        EXPECT_DOUBLE_EQ(solution.facts.nearest, packed.rows.col(0).tail(1099).cwiseAbs().maxCoeff());
      }
    }
  }
}

TEST(Solver, CopiesZerosAndLonePointsGetEmptyRows) {
  Matrix points = Matrix::Zero(24, 6);
  points.topLeftCorner(20, 5) = normal_rows(20, 5, 1);
  points.row(20) = -3 * points.row(4);
  points.row(21) = points.row(7) * (1 + 1e-9);
  points(21, 0) += 1e-8;
  points(23, 5) = 2;
  const Coefficients result = solve(MPI_COMM_SELF, points);
  EXPECT_EQ(std::vector(result.same_as.begin() + 19, result.same_as.end()), std::vector({19, 4, 7, 22, 23}));
  EXPECT_EQ(result.rows.offsets[20], result.rows.offsets[24]);
  EXPECT_LT(worst_violation(points, result), 1e-9);
}

}  // namespace ensc::test
