#include "solve/solver.hpp"

#include "base/sampling.hpp"
#include "base/stopwatch.hpp"
#include "parallel/memory.hpp"
#include "parallel/node_team.hpp"
#include "points/held/copies.hpp"
#include "solve/local/excerpt.hpp"
#include "solve/local/local_solver.hpp"
#include "solve/local/true_violations.hpp"
#include "solve/penalties/ridge.hpp"
#include "solve/schedule/ledger.hpp"
#include "solve/schedule/solution_router.hpp"

namespace ensc {
namespace {

/// A larger job checks its memory by the supports of a sample, which can be far larger than the budget guessed.
constexpr Index kLeastSampledPoints = 10'000;
constexpr Index kSampleParts = 2;
constexpr Index kSamplePart = 8;
constexpr double kLongJobSeconds = 600;
/// No machine takes that long over fewer products of values per thread.
constexpr double kLeastLongJobProducts = 5e12;

}  // namespace

Problem Solver::problem(const Model& model) {
  const auto in_prepare = job_.clock.time("prepare");
  NodeTeam team(job_.comm);
  if (!indexed_) indexed_.emplace(atoms_, slots_, targets_, targets_.value_or(atoms_).count, model, team);
  return indexed_->problem(model);
}

bool Solver::is_local(Search search) const {
  return search == Search::local && std::ssize(slots_) > local::kMostSearchedWhole;
}

double Solver::expected_support(const Model& model, Index atoms, Index dimension) {
  constexpr Index usual = 60;
  const bool fixed = has_closed_form(model) || model.method == Method::omp;
  return real(std::min<Index>(atoms, fixed ? model.nonzeros : std::min(2 * dimension, usual)));
}

MemoryNeed Solver::need(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets,
                        bool sparse) {
  const double width = real(dimension);
  const double per_target = 15e3 + 46 * width + real(atoms) / 16;  // hits, five vectors and codes, and peaks
  const double workspace = 12e6 + 3000 * width;
  const double per_thread =
      workspace + real(std::min(targets, tuning::most_in_flight(atoms, dimension))) * per_target;
  constexpr double program = 20e6;
  constexpr double factor_copies = 6;
  const double closed_form =
      has_closed_form(model) ? kDoubleBytes * width * (factor_copies * real(atoms) + width) : 0;
  return census_need(atoms) + Indexes::need(atoms, dimension, sparse) +
         collecting_need(comm, targets, expected_support(model, atoms, dimension)) +
         MemoryNeed{closed_form, program + per_thread * comm.threads()};
}

MemoryNeed Solver::need_of(Search search) const {
  return is_local(search) ? Neighbourhoods::need(job_.comm, atoms_) : MemoryNeed();
}

BatchSolver Solver::solver(const Model& model, Search search) {
  const auto in_prepare = job_.clock.time("prepare");
  if (is_local(search)) {
    if (!neighbourhoods_) {
      require_memory(job_.comm, need_of(search), "use fewer `threads`, `reduce`, or nodes with more memory");
      neighbourhoods_.emplace(job_.comm, atoms_, slots_);
    }
    return local_solver(*neighbourhoods_, model);
  }
  if (!has_closed_form(model)) return pursuit_solver(problem(model));
  if (!targets_)
    job_.comm.note(fmt::format(
        "with lambda 0 (LSR) rows are dense, so each keeps its {} largest entries (`nonzeros`)", model.nonzeros));
  NodeTeam team(job_.comm);
  return closed_form_solver(atoms_, slots_, targets_, model, team);
}

std::vector<Solution> Solver::solve(const BatchSolver& solver, const Workload& workload) {
  const auto in_solve = job_.clock.time("solve");
  return solve_all(job_.comm, solver, workload, job_.journal);
}

std::span<const Id> Solver::targets_in_order(Search search) const {
  return is_local(search) ? neighbourhoods_->targets() : slots_;
}

double Solver::sample_support(const Model& model, Search search) {
  if (has_closed_form(model)) return model.nonzeros;
  const auto key = std::tuple(model.l1_ratio(), model.alpha, model.gamma, is_local(search));
  if (const auto known = supports_.find(key); known != supports_.end()) return known->second;
  const BatchSolver batch = solver(model, search);
  std::atomic<Index> nonzeros = 0;
  job_.comm.share(kSampleParts, [&](Index part) {
    std::vector<Id> slots;
    for (Index i = part; i < kSampleParts * kSamplePart; i += kSampleParts)
      slots.push_back(static_cast<Id>(i * std::ssize(slots_) / (kSampleParts * kSamplePart)));
    nonzeros += count_sample_nonzeros(batch, targets_in_order(search), slots);
  });
  return supports_[key] = static_cast<double>(job_.comm.total(nonzeros)) / (kSampleParts * kSamplePart);
}

SolveForecast Solver::forecast(const Model& model, Search search) {
  const Stopwatch clock;
  const BatchSolver batch = solver(model, search);
  const double preparing = job_.comm.max(clock.seconds());
  const CellAt cell_at = [&](Index turn) { return neighbourhoods_->cell_at(turn); };
  SolveForecast foreseen =
      forecast_solve(job_.comm, batch, targets_in_order(search), is_local(search) ? cell_at : CellAt());
  foreseen.seconds += preparing;
  return foreseen;
}

/// From one run of neighbours that is as large as a cell's dictionary. Finding the real cells would take memory.
double Solver::forecast_local_seconds(const Model& model) const {
  const Index count = std::min(std::ssize(slots_), local::kNearAtoms + local::kFarAtoms);
  const auto near = slots_.subspan((slots_.size() - count) / 2, count);
  const Excerpt excerpt(atoms_, {near.begin(), near.end()});
  const std::vector<Id> ids = first_ids(count);
  LoneTeam team;
  const Indexes indexed(excerpt.atoms(), ids, std::nullopt, local::kCellAtoms, model, team);
  return forecast_solve(job_.comm, pursuit_solver(indexed.problem(model)), ids, {}).seconds *
         static_cast<double>(slots_.size()) / static_cast<double>(count);
}

void Solver::mention_local_search(const Model& model) {
  const Communicator& comm = job_.comm;
  const auto count = static_cast<double>(slots_.size());
  constexpr double sparse_cost = 30;  // a sparse value costs so many dense ones
  const double work = count * static_cast<double>(atoms_.stored_values()) * (atoms_.is_sparse() ? sparse_cost : 1);
  if (model.method == Method::omp || has_closed_form(model) ||
      work < kLeastLongJobProducts * static_cast<double>(comm.total_threads()))
    return;
  const double exact = forecast(model, Search::exact).seconds;
  if (exact < kLongJobSeconds) return;
  const double local = forecast_local_seconds(model);
  comm.warn(Note::Topic::long_job, fmt::format("the exact solve will take about {:.0f} minutes; `search` local, "
                                               "which is approximate, would take about {:.1f}",
                                               exact / 60, local / 60));
}

std::vector<Solution> Solver::solve_and_check(const SolveRequest& request) {
  if (std::ssize(slots_) > kLeastSampledPoints) {
    const double support = sample_support(request.model, request.search);
    require_memory(
        job_.comm, collecting_need(job_.comm, std::ssize(slots_), support),
        fmt::format("rows have about {:.0f} nonzeros, so use a larger `lambda`, another `alpha`, or more nodes",
                    support));
  }
  std::vector<Solution> solutions = solve(request);
  if (request.search == Search::local)
    measure_true_violations(job_.comm, atoms_, slots_, request.model.l1_ratio(), solutions);
  return solutions;
}

std::vector<Solution> Solver::solve(const SolveRequest& request) {
  const Model& model = request.model;
  if (request.search == Search::exact) mention_local_search(model);
  const std::string name =
      fmt::format("{}solve{}{}", request.search == Search::local ? "local " : "",
                  model.alpha ? fmt::format(" at alpha {}", *model.alpha) : "", request.purpose);
  const BatchSolver batch = solver(model, request.search);
  const Workload workload{targets_in_order(request.search), atoms_.count, name, nullptr, alone, request.variant};
  return is_local(request.search) ? solve_by_cell(batch, workload) : solve(batch, workload);
}

/// Version 0.2 saved local solutions without naming their cells. Those of other cells would soon use an atom that
/// the present ones lack, so the records are taken only if none does.
std::vector<Bytes> Solver::records_that_fit_the_cells(const std::string& stage) const {
  std::vector<Bytes> records;
  Index misfits = 0;
  job_.comm.together([&] {
    if (job_.journal != nullptr) records = job_.journal->load(stage);
    if (records.empty()) return;
    std::vector<Id> turns(atoms_.count, -1);
    for (Id turn = 0; turn < std::ssize(slots_); ++turn) turns[neighbourhoods_->targets()[turn]] = turn;
    Range cell;
    std::vector<Id> dictionary;
    for (const Bytes& record : records) {
      for (const auto& [target, solution] : read_solutions(record, atoms_.count, atoms_.count)) {
        if (const Id turn = turns[target]; turn >= 0 && !cell.contains(turn)) {
          cell = neighbourhoods_->cell_at(turn);
          std::ranges::sort(dictionary = neighbourhoods_->dictionary_at(turn));
        }
        misfits += std::ranges::includes(dictionary, solution.atoms) ? 0 : 1;
      }
    }
  });
  return job_.comm.total(misfits) == 0 ? records : std::vector<Bytes>();
}

/// The solutions go by slot, but the workload goes by turn.
std::vector<Solution> Solver::solve_by_cell(const BatchSolver& solver, Workload workload) {
  const std::span<const Id> places = neighbourhoods_->places();
  const Index count = std::ssize(places);
  workload.adopted = records_that_fit_the_cells(workload.name + workload.variant);
  workload.variant += fmt::format(", cells {:016x}", neighbourhoods_->identity());
  workload.run_end = [&](Index turn) { return neighbourhoods_->cell_at(turn).end; };
  return reorder(job_.comm, solve(solver, workload), places, count);
}

}  // namespace ensc
