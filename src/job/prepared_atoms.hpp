#pragma once

#include <map>

#include "comm/partition.hpp"
#include "core/model.hpp"
#include "indexing/indexed_atoms.hpp"
#include "indexing/neighbourhoods.hpp"
#include "job/job.hpp"
#include "job/sample_solve.hpp"
#include "points/points.hpp"
#include "schedule/dispatch.hpp"
#include "solver/batch.hpp"

namespace ensc {

/// One solve of self-expression.
struct SolveRequest {
  Model model;
  Search search = Search::exact;
  const std::vector<Solution>* starts = nullptr;  ///< of another model or search

  std::string purpose;    ///< ends its name, in progress reports and the journal
  std::string variant{};  ///< see Workload::variant
};

/// A dictionary made ready for solving against, under any model. Calls are collective.
class PreparedAtoms {
 public:
  /// A larger job checks its memory by the supports of a sample, which can be far larger than the budget guessed.
  static constexpr Index kLeastSampledJob = 10'000;

  /// `slots` lists the usable atoms. Without `targets`, they are the targets too.
  PreparedAtoms(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets = {})
      : job_(job), atoms_(atoms), slots_(slots), targets_(targets) {}

  /// The first call packs the dictionary. Both must not outlive this.
  Problem problem(const Model& model);
  BatchSolver solver(const Model& model, Search search = Search::exact);

  /// The solutions of this rank's share of the slots.
  std::vector<Solution> solve(const BatchSolver& solver, const Workload& workload);
  /// After a local search, their violations are those among the atoms that they could use.
  std::vector<Solution> solve(const SolveRequest& request);
  /// Refuses a large job unless the rows of all these models fit in memory together, as a sample foresees them.
  void require_room(std::span<const Model> models, Search search);
  /// The mean support of a few solutions.
  double sample_support(const Model& model, Search search);
  /// It includes any preparing that was still to do.
  SolveForecast forecast(const Model& model, Search search);
  /// The memory that a search takes beyond an exact one.
  [[nodiscard]] MemoryNeed need_of(Search search) const;
  /// Notes how long a local search would take, if the exact solve would take over ten minutes.
  void mention_local_search(const Model& model);

 private:
  [[nodiscard]] bool is_local(Search search) const;
  /// As the solver of that search numbers them, once it exists.
  [[nodiscard]] std::span<const Id> targets_in_order(Search search) const;
  [[nodiscard]] double forecast_local_seconds(const Model& model) const;
  [[nodiscard]] std::vector<Bytes> records_that_fit_the_cells(const std::string& stage) const;
  std::vector<Solution> solve_by_cell(const BatchSolver& solver, Workload workload);

  Job& job_;
  Atoms atoms_;
  std::span<const Id> slots_;
  std::optional<Atoms> targets_;
  std::optional<IndexedAtoms> indexed_;
  std::optional<Neighbourhoods> neighbourhoods_;
  /// Sampled so far, by lambda, alpha, gamma, and whether the search was local.
  std::map<std::tuple<double, std::optional<double>, std::optional<double>, bool>, double> supports_;
};

/// Moves solutions from the owners of their slots to the owners of their targets, among `count` in all.
/// Targets without a slot get empty rows.
Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms,
                                  Search search = Search::exact);

}  // namespace ensc
