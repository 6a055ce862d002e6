#pragma once

#include "coding/dispatch.hpp"
#include "coding/points.hpp"
#include "comm/partition.hpp"
#include "pipeline/job.hpp"
#include "solver/batch.hpp"

namespace ensc {

/// A dictionary made ready for solving against, under any model.
class Coder {
 public:
  /// `slots` lists the usable atoms. Without `targets`, they are the targets too.
  Coder(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets = {})
      : job_(job), atoms_(atoms), slots_(slots), targets_(targets) {}

  /// At the peak, when solutions are collected.
  static constexpr double kBytesPerNonzero = 26;
  /// For the elastic net it is a guess: supports are not known before the solve.
  static double expected_support(const Model& model, Index atoms, Index dimension);
  /// The memory that a coder and its solutions take, besides the dictionary.
  static MemoryNeed need(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets);

  /// Collective, since the first call packs the dictionary. Both must not outlive the coder.
  Problem problem(const Model& model);
  BatchSolver solver(const Model& model);

  /// The solutions of this rank's share of the slots.
  std::vector<Solution> solve(const BatchSolver& solver, const Workload& workload);
  /// Self-expression, optionally from the solutions of another model.
  std::vector<Solution> solve(const Model& model, const std::vector<Solution>* starts = nullptr);

 private:
  Job& job_;
  Atoms atoms_;
  std::span<const Id> slots_;
  std::optional<Atoms> targets_;
  std::optional<Screen> screen_;
  std::optional<GramSource> gram_;
};

/// `count` self-expression tasks, in runs of neighbouring slots that are evenly spread.
std::vector<Task> sample_tasks(std::span<const Id> ids, Index count, Index run);

/// Moves solutions from the owners of their slots to the owners of their targets, among `count` in all.
/// Targets without a slot get empty rows.
Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms);

}  // namespace ensc
