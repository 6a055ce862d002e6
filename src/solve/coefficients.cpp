#include "solve/coefficients.hpp"

#include "parallel/distribute.hpp"
#include "solve/schedule/solution_router.hpp"
#include "solve/search/slacks.hpp"

namespace ensc {

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms, Search search) {
  const std::vector<Solution> own = reorder(comm, std::move(solutions), targets, count);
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

std::vector<Solution> solutions_of(const Coefficients& coefficients, const Slots& slots) {
  const SparseRows rows = distribute(slots.comm(), slots.partition(), [&](auto emit) {
    for_each_entry(coefficients.rows, coefficients.first, [&](Index row, Index column, double value) {
      if (slots.slot_of(row) == Slot::none || slots.slot_of(column) == Slot::none)
        refuse("the coefficients use point {} or {}, which is zero or no data; solve again", row, column);
      emit(place(slots.slot_of(row)), column, value);
    });
  });
  std::vector<Solution> solutions(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    solutions[i].atoms.assign(rows.indices_of(i).begin(), rows.indices_of(i).end());
    solutions[i].values.assign(rows.values_of(i).begin(), rows.values_of(i).end());
  }
  return solutions;
}

}  // namespace ensc
