#include "job/prepared_atoms.hpp"

#include "comm/node_team.hpp"
#include "core/sampling.hpp"
#include "core/slacks.hpp"
#include "core/stopwatch.hpp"
#include "indexing/excerpt.hpp"
#include "indexing/local_solver.hpp"
#include "schedule/ledger.hpp"
#include "schedule/solution_router.hpp"
#include "solver/ridge.hpp"

namespace ensc {
namespace {

constexpr Index kSampleParts = 2;
constexpr Index kSamplePart = 8;
constexpr double kLongJobSeconds = 600;
/// No machine takes that long over fewer products of values per thread.
constexpr double kLeastLongJob = 5e12;

}  // namespace

Problem PreparedAtoms::problem(const Model& model) {
  job_.clock.enter("prepare");
  NodeTeam team(job_.comm);
  if (!indexed_) indexed_.emplace(atoms_, slots_, targets_, targets_.value_or(atoms_).count, model, team);
  return indexed_->problem(model);
}

bool PreparedAtoms::is_local(Search search) const {
  return search == Search::local && std::ssize(slots_) > tuning::kMostSearchedWhole;
}

MemoryNeed PreparedAtoms::need_of(Search search) const {
  if (!is_local(search)) return {};
  const Index bytes =
      atoms_.stored_values() * (bytes_of(atoms_.type) + (atoms_.is_sparse() ? Index{sizeof(Id)} : 1));
  return budget::local_search(job_.comm, atoms_.count, bytes);
}

BatchSolver PreparedAtoms::solver(const Model& model, Search search) {
  job_.clock.enter("prepare");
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

std::vector<Solution> PreparedAtoms::solve(const BatchSolver& solver, const Workload& workload) {
  job_.clock.enter("solve");
  return solve_all(job_.comm, solver, workload, job_.journal);
}

std::span<const Id> PreparedAtoms::targets_in_order(Search search) const {
  return is_local(search) ? neighbourhoods_->targets() : slots_;
}

double PreparedAtoms::sample_support(const Model& model, Search search) {
  if (has_closed_form(model)) return model.nonzeros;
  const auto key = std::tuple(model.lambda, model.alpha, model.gamma, is_local(search));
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

SolveForecast PreparedAtoms::forecast(const Model& model, Search search) {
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
double PreparedAtoms::forecast_local_seconds(const Model& model) const {
  const Index count = std::min(std::ssize(slots_), tuning::kNearAtoms + tuning::kFarAtoms);
  const auto near = slots_.subspan((slots_.size() - count) / 2, count);
  const Excerpt excerpt(atoms_, {near.begin(), near.end()});
  const std::vector<Id> ids = first_ids(count);
  LoneTeam team;
  const IndexedAtoms indexed(excerpt.atoms(), ids, std::nullopt, tuning::kCellAtoms, model, team);
  return forecast_solve(job_.comm, pursuit_solver(indexed.problem(model)), ids, {}).seconds *
         static_cast<double>(slots_.size()) / static_cast<double>(count);
}

void PreparedAtoms::mention_local_search(const Model& model) {
  const Communicator& comm = job_.comm;
  const auto count = static_cast<double>(slots_.size());
  constexpr double sparse_cost = 30;  // of a value, against a dense one
  const double work = count * static_cast<double>(atoms_.stored_values()) * (atoms_.is_sparse() ? sparse_cost : 1);
  if (model.method == Method::omp || has_closed_form(model) ||
      work < kLeastLongJob * static_cast<double>(comm.total_threads()))
    return;
  const double exact = forecast(model, Search::exact).seconds;
  if (exact < kLongJobSeconds) return;
  const double local = forecast_local_seconds(model);
  comm.warn(Note::Topic::long_job, fmt::format("the exact solve will take about {:.0f} minutes; `search` local, "
                                               "which is approximate, would take about {:.1f}",
                                               exact / 60, local / 60));
}

void PreparedAtoms::require_room(std::span<const Model> models, Search search) {
  const Index count = std::ssize(slots_);
  if (count <= kLeastSampledJob) return;
  MemoryNeed need;
  double longest = 0;
  for (const Model& model : models) {
    const double support = sample_support(model, search);
    longest = std::max(longest, support);
    if (models.size() > 1) need += budget::kept_coefficients(job_.comm, count, support);
  }
  require_memory(
      job_.comm, need + budget::coefficients(job_.comm, count, longest),
      fmt::format("rows have about {:.0f} nonzeros, so use a larger `lambda`, another `alpha`, or more nodes",
                  longest));
}

std::vector<Solution> PreparedAtoms::solve(const SolveRequest& request) {
  const Model& model = request.model;
  if (request.search == Search::exact) mention_local_search(model);
  const std::string name =
      fmt::format("{}solve{}{}", request.search == Search::local ? "local " : "",
                  model.alpha ? fmt::format(" at alpha {}", *model.alpha) : "", request.purpose);
  const BatchSolver batch = solver(model, request.search);
  const Workload workload{
      targets_in_order(request.search), atoms_.count, name, request.starts, alone, request.variant};
  return is_local(request.search) ? solve_by_cell(batch, workload) : solve(batch, workload);
}

/// Version 0.2 saved local solutions without naming their cells. Those of other cells would soon use an atom that
/// the present ones lack, so the records are taken only if none does.
std::vector<Bytes> PreparedAtoms::records_that_fit_the_cells(const std::string& stage) const {
  std::vector<Bytes> records;
  Index misfits = 0;
  job_.comm.together([&] {
    if (records = job_.journal.load(stage); records.empty()) return;
    std::vector<Id> turns(atoms_.count, -1);
    for (Id turn = 0; turn < std::ssize(slots_); ++turn) turns[neighbourhoods_->targets()[turn]] = turn;
    Range cell;
    std::vector<Id> dictionary;
    for (const Bytes& record : records) {
      for (const Solution& solution : read_solutions(record, atoms_.count, atoms_.count)) {
        if (const Id turn = turns[solution.facts.slot]; turn >= 0 && !cell.contains(turn)) {
          cell = neighbourhoods_->cell_at(turn);
          std::ranges::sort(dictionary = neighbourhoods_->dictionary_at(turn));
        }
        misfits += std::ranges::includes(dictionary, solution.atoms) ? 0 : 1;
      }
    }
  });
  return job_.comm.total(misfits) == 0 ? records : std::vector<Bytes>();
}

/// The starts and the solutions go by slot, but the workload goes by turn.
std::vector<Solution> PreparedAtoms::solve_by_cell(const BatchSolver& solver, Workload workload) {
  const std::span<const Id> places = neighbourhoods_->places();
  const Index count = std::ssize(places);
  std::vector<Solution> starts;
  if (workload.starts != nullptr) {
    std::vector<Id> turns(count);
    for (Id turn = 0; turn < count; ++turn) turns[places[turn]] = turn;
    starts = renumber_slots(job_.comm, *workload.starts, turns, count);
    workload.starts = &starts;
  }
  workload.adopted = records_that_fit_the_cells(workload.name + workload.variant);
  workload.variant += fmt::format(", cells {:016x}", neighbourhoods_->identity());
  workload.run_end = [&](Index turn) { return neighbourhoods_->cell_at(turn).end; };
  return renumber_slots(job_.comm, solve(solver, workload), places, count);
}

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms, Search search) {
  const std::vector<Solution> own = renumber_slots(comm, std::move(solutions), targets, count);
  Coefficients result;
  result.targets = count;
  result.atoms = atoms;
  result.first = Partition(comm, count).mine().begin;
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
