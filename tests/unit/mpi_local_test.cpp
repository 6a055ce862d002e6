#include <set>

#include "solve/local/local_solver.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

constexpr Index kPoints = local::kMostSearchedWhole + 100;

}  // namespace

TEST(MpiLocal, DictionariesAreBoundedEvenIfAllPointsPreferOneCell) {
  const Communicator world(MPI_COMM_WORLD);
  const Communicator self(MPI_COMM_SELF);
  for (const double spread : {1.0, 1e-5}) {
    const Packed packed(image_like(kPoints, 6, spread));
    const Neighbourhoods shared(world, packed.atoms, packed.ids);
    const Neighbourhoods alone(self, packed.atoms, packed.ids);
    EXPECT_EQ(std::set(shared.targets().begin(), shared.targets().end()).size(), kPoints);
    for (Index turn = 0; turn < kPoints; turn = shared.cell_at(turn).end) {
      const std::vector<Id> dictionary = shared.dictionary_at(turn);
      EXPECT_EQ(dictionary, alone.dictionary_at(turn));
      EXPECT_EQ(std::set(dictionary.begin(), dictionary.end()).size(), dictionary.size());
      EXPECT_LE(dictionary.size(), local::kNearAtoms + local::kFarAtoms);
      const Index members = shared.cell_at(turn).size();
      EXPECT_TRUE(
          std::ranges::equal(shared.targets().subspan(turn, members), std::span(dictionary).first(members)));
    }
  }
}

TEST(MpiLocal, ASolutionIsOptimalInItsDictionaryWhateverItsStart) {
  const Communicator self(MPI_COMM_SELF);
  const Packed packed(unit_rows(normal_rows(kPoints, 12, 5)));
  const Neighbourhoods neighbourhoods(self, packed.atoms, packed.ids);
  const Weights weights{0.9, 30};
  std::vector<Task> tasks;
  for (const Id turn : {0, 1, 700, 7779})
    tasks.push_back({neighbourhoods.targets()[turn], {{slot_at(turn)}, {}, {}}});
  tasks[2].start = {{slot_at(700), 0, 5, 0, 0, 0}, {10, 2000, 4000, 6000}, {0.1, -0.2, 0.3, 0.1}};
  const auto solutions = solve_here(local_solver(neighbourhoods, fixed_gamma(weights)), tasks);
  ASSERT_EQ(solutions.size(), tasks.size());
  for (const Solution& solution : solutions) {
    const Id target = neighbourhoods.targets()[place(solution.facts.slot)];
    std::vector<bool> barred(kPoints, true);
    for (const Id atom : neighbourhoods.dictionary_at(place(solution.facts.slot))) barred[atom] = atom == target;
    EXPECT_LT(violation(packed.rows, packed.rows.row(target), dense(solution, kPoints), weights, barred), 1e-9);
  }
}

}  // namespace ensc::test
