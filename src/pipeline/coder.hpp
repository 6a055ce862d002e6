#pragma once

#include "coding/points.hpp"
#include "comm/partition.hpp"
#include "pipeline/job.hpp"
#include "solver/batch.hpp"

namespace ensc {

/// A dictionary made ready for solving against, under any model.
class Coder {
 public:
  /// `slots` lists the usable atoms. Without `targets`, they are the targets too.
  Coder(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets = {});

  /// The memory that a coder and its solutions take, besides the dictionary.
  static MemoryNeed need(const Communicator& comm, Index atoms, Index dimension, Index targets);

  /// The solutions of this rank's share of `targets`, optionally from those of another model.
  std::vector<Solution> solve(const Model& model, std::span<const Id> targets,
                              const std::vector<Solution>* starts = nullptr);

  [[nodiscard]] Problem problem(const Model& model) const {
    return {*screen_, *gram_, targets_.value_or(screen_->atoms()), !targets_, model};
  }

 private:
  Job& job_;
  std::optional<Atoms> targets_;
  std::optional<Screen> screen_;
  std::optional<GramSource> gram_;
};

/// Moves solutions from the owners of their slots to the owners of their targets, among `count` in all.
/// Targets without a slot get empty rows.
Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms);

}  // namespace ensc
