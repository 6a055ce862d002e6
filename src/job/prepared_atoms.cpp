#include "job/prepared_atoms.hpp"

#include "comm/node_team.hpp"
#include "core/slacks.hpp"
#include "schedule/solution_router.hpp"
#include "screen/screen.hpp"
#include "solver/ridge.hpp"

namespace ensc {
namespace {

/// A larger job checks its memory by the supports of a sample, which can be far larger than the budget guessed.
constexpr Index kLeastSampledJob = 10'000;
constexpr Index kSampleParts = 2;
constexpr Index kSamplePart = 8;

}  // namespace

Problem PreparedAtoms::problem(const Model& model) {
  job_.clock.enter("prepare");
  NodeTeam team(job_.comm);
  if (!index_) {
    index_ = std::make_unique<Screen>(atoms_, slots_, team);
    table_ = GramTable(atoms_, team);
  }
  if (model.method == Method::elastic_net && model.lambda < 1 && !std::exchange(sought_low_rank_, true))
    low_rank_ = LowRankPart(atoms_, team);
  return {*index_, table_, low_rank_, targets_.value_or(atoms_), !targets_, model};
}

BatchSolver PreparedAtoms::solver(const Model& model) {
  if (!has_closed_form(model)) return pursuit_solver(problem(model));
  if (!targets_)
    job_.comm.note(fmt::format(
        "with lambda 0 (LSR) rows are dense, so each keeps its {} largest entries (`nonzeros`)", model.nonzeros));
  job_.clock.enter("prepare");
  NodeTeam team(job_.comm);
  return closed_form_solver(atoms_, slots_, targets_, model, team);
}

std::vector<Solution> PreparedAtoms::solve(const BatchSolver& solver, const Workload& workload) {
  job_.clock.enter("solve");
  return solve_all(job_.comm, solver, workload, job_.journal);
}

std::vector<Solution> PreparedAtoms::solve(const Model& model, const std::vector<Solution>* starts,
                                           bool another_follows, std::string_view purpose) {
  const BatchSolver batch = solver(model);
  if (const Index count = std::ssize(slots_); count > kLeastSampledJob) {
    std::atomic<Index> nonzeros = 0;
    job_.comm.share(kSampleParts, [&](Index part) {
      nonzeros += count_sample_nonzeros(batch, slots_, kSamplePart, 1, static_cast<double>(part) / kSampleParts);
    });
    const double support = static_cast<double>(job_.comm.total(nonzeros)) / (kSampleParts * kSamplePart);
    require_memory(
        job_.comm,
        budget::coefficients(job_.comm, count, support) +
            budget::kept_coefficients(job_.comm, another_follows ? count : 0, support),
        fmt::format("rows have about {:.0f} nonzeros, so use a larger `lambda`, another `alpha`, or more nodes",
                    support));
  }
  const std::string at = model.alpha ? fmt::format(" at alpha {}", *model.alpha) : "";
  return solve(batch, {slots_, atoms_.count, fmt::format("solve{}{}", at, purpose), starts});
}

Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, Index count, Index run,
                            double phase) {
  const Index slots = std::ssize(ids);
  const auto shift = static_cast<Index>(phase * static_cast<double>(run * slots) / static_cast<double>(count));
  std::vector<Task> tasks(count);
  for (Index i = 0; i < count; ++i) {
    tasks[i].start.facts.slot = static_cast<Id>((i / run * run * slots / count + i % run + shift) % slots);
    tasks[i].target = ids[tasks[i].start.facts.slot];
  }
  Index nonzeros = 0;
  for (const Solution& solution : solve_here(solver, tasks)) nonzeros += std::ssize(solution.atoms);
  return nonzeros;
}

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms) {
  const Partition partition(comm, count);
  const Range mine = partition.mine();
  SolutionRouter router(comm, partition);
  for (Solution& solution : solutions) {
    solution.facts.slot = targets[solution.facts.slot];
    router.send(std::move(solution));
  }
  solutions = {};
  const std::vector<Solution> own = router.deliver();
  Coefficients result;
  result.targets = count;
  result.atoms = atoms;
  result.first = mine.begin;
  for (const Solution& solution : own) result.nonzeros += std::ssize(solution.atoms);
  result.rows.indices.reserve(result.nonzeros);
  result.rows.values.reserve(result.nonzeros);
  for (const Solution& solution : own) {
    for (std::size_t i = 0; i < solution.atoms.size(); ++i) result.rows.add(solution.atoms[i], solution.values[i]);
    result.rows.end_row();
    result.gamma.push_back(solution.facts.gamma);
    result.violation.push_back(solution.facts.violation);
    result.residual.push_back(solution.facts.residual);
    result.rounds.push_back(solution.facts.rounds);
    result.worst_violation = std::max(result.worst_violation,
                                      std::isnan(solution.facts.violation) ? HUGE_VAL : solution.facts.violation);
  }
  result.nonzeros = comm.total(result.nonzeros);
  result.worst_violation = comm.max(result.worst_violation);
  result.converged = result.worst_violation <= slack::kExact;
  if (!result.converged) {
    comm.warn(Note::Topic::not_converged,
              "float64 could not meet the optimality conditions to 1e-6 for some points, as their "
              "violations show; rescale the data, or lower any `alpha` or `gamma`");
  }
  return result;
}

}  // namespace ensc
