#pragma once

#include "comm/partition.hpp"
#include "core/model.hpp"
#include "data/points.hpp"
#include "job/job.hpp"
#include "schedule/dispatch.hpp"
#include "solver/batch.hpp"

namespace ensc {

/// A dictionary made ready for solving against, under any model.
class PreparedAtoms {
 public:
  /// `slots` lists the usable atoms. Without `targets`, they are the targets too.
  PreparedAtoms(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets = {})
      : job_(job), atoms_(atoms), slots_(slots), targets_(targets) {}

  /// Collective, since the first call packs the dictionary. Both must not outlive this.
  Problem problem(const Model& model);
  BatchSolver solver(const Model& model);

  /// The solutions of this rank's share of the slots.
  std::vector<Solution> solve(const BatchSolver& solver, const Workload& workload);
  /// Self-expression, optionally from the solutions of another model. With `another_follows`, it is refused unless
  /// there is room for a second solve like it. `purpose` ends its name.
  std::vector<Solution> solve(const Model& model, const std::vector<Solution>* starts = nullptr,
                              bool another_follows = false, std::string_view purpose = "");

 private:
  Job& job_;
  Atoms atoms_;
  std::span<const Id> slots_;
  std::optional<Atoms> targets_;
  std::unique_ptr<SearchIndex> index_;
  GramTable table_;
  LowRankPart low_rank_;
  bool sought_low_rank_ = false;
};

/// Solves `count` self-expression tasks on the calling thread, in runs of neighbouring slots that are evenly
/// spread, and returns their nonzeros. `phase`, from 0 to 1, shifts the runs.
Index count_sample_nonzeros(const BatchSolver& solver, std::span<const Id> ids, Index count, Index run,
                            double phase = 0);

/// Moves solutions from the owners of their slots to the owners of their targets, among `count` in all.
/// Targets without a slot get empty rows.
Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms);

}  // namespace ensc
