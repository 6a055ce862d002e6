#pragma once

#include <map>

#include "options/model.hpp"
#include "parallel/job.hpp"
#include "parallel/partition.hpp"
#include "solve/coefficients.hpp"
#include "solve/forecast.hpp"
#include "solve/local/neighbourhoods.hpp"
#include "solve/orgen/batch.hpp"
#include "solve/orgen/indexes.hpp"
#include "solve/schedule/dispatch.hpp"

namespace ensc {

/// One solve of self-expression.
struct SolveRequest {
  Model model;
  Search search = Search::exact;
  std::string purpose;    ///< ends its name, in progress reports and the journal
  std::string variant{};  ///< see Workload::variant
};

/// Solves against some atoms under any model, and keeps their indexes between solves. Calls are collective.
class Solver {
 public:
  /// `slots` lists the usable atoms. Without `targets`, they are the targets too.
  Solver(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets = {})
      : job_(job), atoms_(atoms), slots_(slots), targets_(targets) {}

  /// For the elastic net it is a guess: supports are not known before the solve.
  static double expected_support(const Model& model, Index atoms, Index dimension);
  /// The indexes, the workers, and solutions with the expected support.
  static MemoryNeed need(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets,
                         bool sparse);

  [[nodiscard]] Index dimension() const { return atoms_.dimension; }
  /// The first call packs the dictionary. Both must not outlive this.
  Problem problem(const Model& model);
  BatchSolver solver(const Model& model, Search search = Search::exact);

  /// The solutions of this rank's share of the slots.
  std::vector<Solution> solve(const BatchSolver& solver, const Workload& workload);
  /// After a local search, their violations are those among the atoms that they could use.
  std::vector<Solution> solve(const SolveRequest& request);
  /// The same, with true violations. It first refuses a large job whose rows would not fit in memory, as a sample
  /// foresees them.
  std::vector<Solution> solve_and_check(const SolveRequest& request);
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
  std::optional<Indexes> indexed_;
  std::optional<Neighbourhoods> neighbourhoods_;
  /// Sampled so far, by lambda, alpha, gamma, and whether the search was local.
  std::map<std::tuple<double, std::optional<double>, std::optional<double>, bool>, double> supports_;
};

}  // namespace ensc
