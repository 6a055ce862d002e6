#include "cluster/scores/theory.hpp"

#include "base/sampling.hpp"
#include "parallel/node_team.hpp"
#include "solve/orgen/batch.hpp"
#include "solve/screen/screen.hpp"

namespace ensc {
namespace {

constexpr Index kBlock = 128;

/// For the class's members at `slots`. `others` is absent if there is no other class.
std::vector<Guarantee> check_block(const Problem& own, const SearchIndex* others, Range slots,
                                   std::span<const double> gammas) {
  std::vector<Task> tasks(slots.size());
  for (Index i = 0; i < slots.size(); ++i) {
    tasks[i].target = own.index.ids()[slots.begin + i];
    tasks[i].start.facts.slot = slot_at(slots.begin + i);
    tasks[i].start.facts.gamma = gammas[tasks[i].target];
  }
  const std::vector<Solution> solutions = solve_here(pursuit_solver(own), tasks);
  const double lambda = own.model.l1_ratio();
  Matrix residuals = rows_of(own.atoms(), own.index.ids().subspan(slots.begin, slots.size()));
  std::vector<Guarantee> found(slots.size());
  for (Index i = 0; i < slots.size(); ++i) {
    const Solution& solution = solutions[i];
    own.atoms().subtract(solution.atoms, solution.values.data(), residuals.row(i).data());
    const double gamma = tasks[i].start.facts.gamma;
    const double length = gamma * residuals.row(i).norm();
    // By the optimality conditions, the largest coefficient belongs to the atom most aligned with delta.
    double largest = 0;
    for (const double value : solution.values) largest = std::max(largest, std::abs(value));
    found[i].oracle_cosine = lambda / length;
    found[i].own_coherence =
        (largest > 0 ? lambda + (1 - lambda) * largest : gamma * solution.facts.nearest) / length;
    residuals.row(i).normalize();
    tasks[i] = {static_cast<Id>(i), {{slot_at(i)}, {}, {}}};
  }
  if (others != nullptr) {
    // One step of matching pursuit finds the largest product.
    const std::vector<double> ones(slots.size(), 1);
    Model nearest;
    nearest.method = Method::omp;
    nearest.nonzeros = 1;
    const Atoms directions{residuals.data(), Stored::float64, residuals.rows(), residuals.cols(), ones.data()};
    const std::vector<Solution> best =
        solve_here(pursuit_solver({*others, own.table, own.low_rank, directions, false, nearest}), tasks);
    for (Index i = 0; i < slots.size(); ++i) found[i].other_coherence = best[i].facts.nearest;
  }
  for (Guarantee& point : found) {
    const double kappa = point.own_coherence;
    point.lemma_holds = point.other_coherence <= point.oracle_cosine * (1 + 1e-10);
    point.theorem_holds =
        point.other_coherence <= (kappa > 0 ? kappa * kappa / (kappa + (1 - lambda) / lambda) : 0);
  }
  return found;
}

}  // namespace

std::vector<Guarantee> check_theory(const Communicator& comm, const Atoms& atoms, std::span<const Id> classes,
                                    std::span<const double> gammas, double lambda) {
  NodeTeam team(comm);
  const GramTable table(atoms, team);
  const LowRankPart low_rank(atoms, team);
  Model model;
  model.lambda = lambda;
  std::vector<Guarantee> guarantees(atoms.count);
  for (Id c = 0, last = std::ranges::max(classes); c <= last; ++c) {
    std::vector<Id> members;
    std::vector<Id> others;
    for (Id atom = 0; atom < atoms.count; ++atom) {
      if (classes[atom] >= 0 && gammas[atom] > 0) (classes[atom] == c ? members : others).push_back(atom);
    }
    if (members.empty()) continue;
    const Screen own(atoms, members, team);
    const auto rest = others.empty() ? std::nullopt : std::optional<Screen>(std::in_place, atoms, others, team);
    const auto blocks = comm.compute_each<Guarantee>(divide_up(std::ssize(members), kBlock), [&](Index block) {
      return check_block({own, table, low_rank, atoms, true, model}, rest ? &*rest : nullptr,
                         block_range(block, kBlock, std::ssize(members)), gammas);
    });
    for (std::size_t i = 0; i < members.size(); ++i) guarantees[members[i]] = blocks[i / kBlock][i % kBlock];
  }
  return guarantees;
}

}  // namespace ensc
