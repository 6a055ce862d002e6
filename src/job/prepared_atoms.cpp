#include "job/prepared_atoms.hpp"

#include "comm/node_team.hpp"
#include "core/sampling.hpp"
#include "core/slacks.hpp"
#include "job/sample_solve.hpp"
#include "products/product_index.hpp"
#include "schedule/solution_router.hpp"
#include "screen/screen.hpp"
#include "solver/ridge.hpp"
#include "solver/violation.hpp"

namespace ensc {
namespace {

/// A larger job checks its memory by the supports of a sample, which can be far larger than the budget guessed.
constexpr Index kLeastSampledJob = 10'000;
constexpr Index kSampleParts = 2;
constexpr Index kSamplePart = 8;
constexpr Index kMeasuredPoints = 128;
constexpr double kLongJobSeconds = 600;
/// No machine takes that long over fewer products of values per thread.
constexpr double kLeastLongJob = 5e12;

}  // namespace

Problem PreparedAtoms::problem(const Model& model, Search search) {
  job_.clock.enter("prepare");
  NodeTeam team(job_.comm);
  if (!index_) {
    // A few targets would not repay a large table.
    if (!targets_ || 4 * targets_->count >= atoms_.count || atoms_.count <= tuning::kMostTabulatedAtoms)
      table_ = GramTable(atoms_, team);
    if (atoms_.is_sparse() || (!table_.empty() && !targets_ && model.method != Method::omp)) {
      index_ = std::make_unique<ProductIndex>(atoms_, slots_, table_);
    } else {
      index_ = std::make_unique<Screen>(atoms_, slots_, team);
    }
  }
  const bool is_local = search == Search::local && std::ssize(slots_) > Neighbourhoods::kMostAtoms;
  if (is_local && !neighbourhoods_) neighbourhoods_.emplace(atoms_, slots_, team);
  if (model.method == Method::elastic_net && model.lambda < 1 && !std::exchange(sought_low_rank_, true))
    low_rank_ = LowRankPart(atoms_, team);
  return {*index_,
          table_,
          low_rank_,
          targets_.value_or(atoms_),
          !targets_,
          model,
          is_local ? &*neighbourhoods_ : nullptr};
}

BatchSolver PreparedAtoms::solver(const Model& model, Search search) {
  if (!has_closed_form(model)) return pursuit_solver(problem(model, search));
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

double PreparedAtoms::sample_support(const Model& model, Search search) {
  if (has_closed_form(model)) return model.nonzeros;
  const BatchSolver batch = solver(model, search);
  std::atomic<Index> nonzeros = 0;
  job_.comm.share(kSampleParts, [&](Index part) {
    nonzeros += count_sample_nonzeros(batch, slots_, kSamplePart, 1, static_cast<double>(part) / kSampleParts);
  });
  return static_cast<double>(job_.comm.total(nonzeros)) / (kSampleParts * kSamplePart);
}

void PreparedAtoms::mention_local_search(const Model& model) {
  const Communicator& comm = job_.comm;
  const auto count = static_cast<double>(slots_.size());
  constexpr double sparse_cost = 30;  // of a value, against a dense one
  const double work = count * static_cast<double>(atoms_.stored_values()) * (atoms_.is_sparse() ? sparse_cost : 1);
  if (model.method == Method::omp || has_closed_form(model) ||
      work < kLeastLongJob * static_cast<double>(comm.total_threads()))
    return;
  const double exact = forecast_solve(comm, solver(model), slots_, Search::exact).seconds;
  if (exact < kLongJobSeconds) return;
  const double local = forecast_solve(comm, solver(model, Search::local), slots_, Search::local).seconds;
  comm.warn(Note::Topic::long_job, fmt::format("the exact solve will take about {:.0f} minutes; `search` local, "
                                               "which is approximate, would take about {:.1f}",
                                               exact / 60, local / 60));
}

std::vector<Solution> PreparedAtoms::solve(const SolveRequest& request) {
  const Model& model = request.model;
  if (request.search == Search::exact) mention_local_search(model);
  if (const Index count = std::ssize(slots_); count > kLeastSampledJob) {
    const double support = sample_support(model, request.search);
    require_memory(
        job_.comm,
        budget::coefficients(job_.comm, count, support) +
            budget::kept_coefficients(job_.comm, request.another_follows ? count : 0, support),
        fmt::format("rows have about {:.0f} nonzeros, so use a larger `lambda`, another `alpha`, or more nodes",
                    support));
  }
  const std::string name =
      fmt::format("{}solve{}{}", request.search == Search::local ? "local " : "",
                  model.alpha ? fmt::format(" at alpha {}", *model.alpha) : "", request.purpose);
  return solve(solver(model, request.search), {slots_, atoms_.count, name, request.starts});
}

void PreparedAtoms::measure_sample(const Model& model, std::vector<Solution>& solutions) {
  const Problem whole = problem(model);
  job_.clock.enter("solve");
  const Range mine = Partition(job_.comm, std::ssize(slots_)).mine();
  std::vector<const Solution*> sample;
  for (const Id slot : spread_sample(first_ids(std::ssize(slots_)), kMeasuredPoints)) {
    if (mine.contains(slot)) sample.push_back(&solutions[slot - mine.begin]);
  }
  std::vector<double> violations;
  job_.comm.together([&] { violations = measure_violations(whole, sample); });
  for (Solution& solution : solutions) solution.facts.violation = NAN;
  for (std::size_t i = 0; i < sample.size(); ++i)
    solutions[sample[i] - solutions.data()].facts.violation = violations[i];
}

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms, Search search) {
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
    const bool is_lost = search == Search::exact && std::isnan(solution.facts.violation);
    result.worst_violation = is_lost ? HUGE_VAL : std::fmax(result.worst_violation, solution.facts.violation);
  }
  result.nonzeros = comm.total(result.nonzeros);
  result.worst_violation = comm.max(result.worst_violation);
  result.search = search;
  result.converged = search == Search::exact && result.worst_violation <= slack::kExact;
  if (!result.converged && search == Search::exact) {
    comm.warn(Note::Topic::not_converged,
              "float64 could not meet the optimality conditions to 1e-6 for some points, as their "
              "violations show; rescale the data, or lower any `alpha` or `gamma`");
  }
  return result;
}

}  // namespace ensc
