#include "support/problems.hpp"

// Neither the policy nor the kind of search can change a solution.
namespace ensc::test {
namespace {

/// Makes every choice at random, useless ones too.
class RandomPolicy final : public Policy {
 public:
  explicit RandomPolicy(std::uint64_t seed) : random_(seed) {}

  Index start(const Target& /*target*/) override { return some(); }

  std::optional<Round> next_round(const Standing& now, Shortlist& shortlist) override {
    if (random_.below(3) == 0) return std::nullopt;
    shortlist.pick_by_guesses(now.solution.atoms, 1.5 * random_.uniform() * now.threshold,
                              random_.uniform() * now.last_move);
    if (random_.below(2) == 0) shortlist.measure(precision());
    return Round{shortlist.best_above(1.2 * random_.uniform() * now.threshold, some()), precision(),
                 random_.below(2) == 0 ? Round::kAlways : some() - 1};
  }

  SearchPlan next_search(const Standing& now) override {
    return {static_cast<Query::Aim>(random_.below(4)), 1.3 * random_.uniform() * now.threshold, some() * some()};
  }

 private:
  Index some() { return 1 + random_.below(Index{1} << random_.below(7)); }
  Precision precision() { return static_cast<Precision>(random_.below(2)); }

  Random random_;
};

/// Lists every atom with its float64 product.
class PlainIndex final : public SearchIndex, public Searcher {
 public:
  using SearchIndex::SearchIndex;
  [[nodiscard]] Abilities abilities() const override { return {}; }
  [[nodiscard]] std::unique_ptr<Searcher> searcher(const std::atomic<bool>& /*halt*/) const override {
    return std::make_unique<PlainIndex>(*this);
  }

  void search(std::span<Inquiry* const> inquiries) override {
    for (Inquiry* inquiry : inquiries) {
      const Query& query = inquiry->query;
      const Vector scores = (rows_of(atoms(), ids()) * query.vector).cwiseAbs();
      inquiry->hits = {{}, {}, 1 + 1e-6, query.floor};
      for (Index i = 0; i < scores.size(); ++i) {
        if (ids()[i] == query.excluded) continue;
        inquiry->hits.atoms.push_back(ids()[i]);
        inquiry->hits.bounds.push_back(static_cast<float>(scores[i]));
      }
    }
  }
};

Model model_of(double lambda, double alpha) {
  Model model;
  model.lambda = lambda;
  model.alpha = alpha;
  return model;
}

std::vector<Task> some_tasks(const Packed& packed) {
  std::vector<Task> tasks;
  for (Id slot = 0; slot < packed.rows.rows(); slot += static_cast<Id>(packed.rows.rows() / 6))
    tasks.push_back(packed.task(slot));
  return tasks;
}

void expect_same(const std::vector<Solution>& found, const std::vector<Solution>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].atoms, expected[i].atoms);
    EXPECT_EQ(found[i].values, expected[i].values);
  }
}

}  // namespace

TEST(Solver, AnyPolicyGivesTheSameSupportsAndValues) {
  // Floats only, codes, a table, estimates, the low-rank part, and ties.
  for (const Matrix& rows : {unit_rows(normal_rows(1500, 7, 1)), unit_rows(subspaces(4, 5, 40, 300, 0.3).points),
                             unit_rows(normal_rows(200, 130, 2)), image_like(8300, 101, 4, 0.6),
                             image_like(900, 80, 0.2, 1.5), unit_rows(normal_rows(300, 24, 3).cwiseSign())}) {
    const Packed packed(rows);
    const std::vector<Task> cold = some_tasks(packed);
    std::uint64_t seed = 0;
    for (const Model& model : {model_of(0.9, 20), model_of(1, 5), model_of(0.5, 100)}) {
      SCOPED_TRACE(fmt::format("{} x {}, lambda {}", rows.rows(), rows.cols(), model.l1_ratio()));
      const Problem problem = packed.problem(model);
      const std::vector<Solution> usual = solve_here(pursuit_solver(problem), cold);
      const auto at_random = [&](const Problem&) { return std::make_unique<RandomPolicy>(++seed); };
      expect_same(solve_here(pursuit_solver(problem, at_random), cold), usual);
      expect_same(
          solve_here(
              pursuit_solver(problem, [](const Problem& given) { return std::make_unique<PlainPolicy>(given); }),
              cold),
          usual);
      std::vector<Task> warm = cold;
      const auto starts = solve_here(pursuit_solver(packed.problem(model_of(model.l1_ratio(), 2))), cold);
      for (std::size_t i = 0; i < warm.size(); ++i) warm[i].start = starts[i];
      expect_same(solve_here(pursuit_solver(problem, at_random), warm), usual);
    }
  }
}

TEST(Solver, AnySearchGivesTheOptimumOverItsOwnAtoms) {
  const Packed packed(unit_rows(subspaces(4, 5, 40, 150, 0.3).points));
  const std::vector<Task> tasks = some_tasks(packed);
  Model greedy;
  greedy.method = Method::omp;
  const auto solve_by = [&](const SearchIndex& index, const Model& model) {
    return solve_here(pursuit_solver({index, packed.table, packed.low_rank, packed.atoms, true, model}), tasks);
  };
  for (const Model& model : {model_of(0.9, 20), greedy})
    expect_same(solve_by(PlainIndex(packed.atoms, packed.ids), model), solve_by(*packed.screen, model));
  const auto part = std::span(packed.ids).subspan(50, 200);
  const std::vector<Solution> solutions = solve_by(PlainIndex(packed.atoms, part), model_of(0.9, 20));
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    std::vector<bool> barred(600, true);
    for (const Id atom : part) barred[atom] = atom == tasks[i].target;
    EXPECT_LT(violation(packed.rows, packed.rows.row(tasks[i].target), dense(solutions[i], 600),
                        {0.9, solutions[i].facts.gamma}, barred),
              1e-8);
  }
}

}  // namespace ensc::test
