#include "pipeline/coder.hpp"

#include "comm/node_team.hpp"
#include "solver/ridge.hpp"

namespace ensc {
namespace {

bool has_closed_form(const Model& model) { return model.method == Method::elastic_net && model.lambda == 0; }

}  // namespace

double Coder::expected_support(const Model& model, Index atoms, Index dimension) {
  const bool fixed = has_closed_form(model) || model.method == Method::omp;
  return static_cast<double>(std::min<Index>(atoms, fixed ? model.nonzeros : std::min<Index>(2 * dimension, 60)));
}

MemoryNeed Coder::need(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets) {
  const auto width = static_cast<double>(dimension);
  const auto count = static_cast<double>(atoms);

  const double nonzeros = expected_support(model, atoms, dimension);
  const double per_thread =
      12e6 + 3000 * width +
      static_cast<double>(std::min(targets, most_in_flight(atoms, dimension))) * (15e3 + 38 * width + count / 16);
  const double packed = has_closed_form(model)
                            ? 8 * width * (6 * count + width)
                            : Screen::bytes(atoms, dimension) + GramSource::bytes(atoms, dimension);
  return {packed + 60 * count,
          20e6 + per_thread * comm.threads() +
              static_cast<double>(targets) / comm.size() * (200 + kBytesPerNonzero * nonzeros)};
}

Problem Coder::problem(const Model& model) {
  if (!screen_) {
    job_.clock.enter("prepare");
    NodeTeam team(job_.comm);
    screen_.emplace(atoms_, slots_, team);
    gram_.emplace(atoms_, team);
  }
  return {*screen_, *gram_, targets_.value_or(atoms_), !targets_, model};
}

BatchSolver Coder::solver(const Model& model) {
  if (!has_closed_form(model)) return pursuit_solver(problem(model));
  if (!targets_)
    job_.comm.note(fmt::format(
        "with lambda 0 (LSR) rows are dense, so each keeps its {} largest entries (--nonzeros)", model.nonzeros));
  job_.clock.enter("prepare");
  NodeTeam team(job_.comm);
  return closed_form_solver(atoms_, slots_, targets_, model, team);
}

std::vector<Solution> Coder::solve(const BatchSolver& solver, const Workload& workload) {
  job_.clock.enter("solve");
  return solve_all(job_.comm, solver, workload, job_.journal);
}

std::vector<Solution> Coder::solve(const Model& model, const std::vector<Solution>* starts) {
  const BatchSolver batch = solver(model);
  if (const Index count = std::ssize(slots_); count > 10'000) {
    // Supports can be far larger than need() guessed. A few points tell in time to refuse.
    const std::vector<Task> tasks = sample_tasks(slots_, 16, 1);
    std::atomic<Index> nonzeros = 0;
    job_.comm.share(2, [&](Index half) {
      for (const Solution& solution : solve_here(batch, {tasks.begin() + 8 * half, tasks.begin() + 8 * half + 8}))
        nonzeros += std::ssize(solution.atoms);
    });
    const Index support = job_.comm.total(nonzeros) / 16;
    require_memory(
        job_.comm, {0, kBytesPerNonzero * static_cast<double>(support * count) / job_.comm.size()},
        fmt::format("rows have about {} nonzeros, so use a larger --lambda, another --alpha, or more nodes",
                    support));
  }
  return solve(batch, {slots_, atoms_.count, model.alpha ? fmt::format("solve at alpha {}", *model.alpha) : "solve",
                       starts});
}

std::vector<Task> sample_tasks(std::span<const Id> ids, Index count, Index run) {
  std::vector<Task> tasks(count);
  for (Index i = 0; i < count; ++i) {
    tasks[i].start.facts.slot = static_cast<Id>(i / run * run * std::ssize(ids) / count + i % run);
    tasks[i].target = ids[tasks[i].start.facts.slot];
  }
  return tasks;
}

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms) {
  const Partition partition(comm, count);
  const Range mine = partition.mine();
  std::vector<Solution> own(mine.size());
  std::vector<Bytes> outgoing(comm.size());
  for (Solution& solution : solutions) {
    const Id target = solution.facts.slot = targets[solution.facts.slot];
    if (mine.contains(target)) {
      own[target - mine.begin] = std::move(solution);
    } else {
      std::exchange(solution, {}).pack(outgoing[partition.owner(target)]);
    }
  }
  solutions = {};
  if (const Bytes incoming = comm.exchange(std::move(outgoing)); !incoming.empty()) {
    for (ByteReader reader(incoming); !reader.empty();) {
      Solution solution = Solution::unpack(reader);
      own[solution.facts.slot - mine.begin] = std::move(solution);
    }
  }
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
  return result;
}

}  // namespace ensc
