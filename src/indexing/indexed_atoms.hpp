#pragma once

#include "solver/problem.hpp"

namespace ensc {

/// A dictionary with all that speeds a solve against it: the index that suits its shape, and what else pays.
class IndexedAtoms {
 public:
  /// Collective. `slots` lists the usable atoms, and must outlive it. Without `targets`, `target_count` of them are
  /// the targets. It serves models with the same method as `model`, and is quickest for those with a ridge if that
  /// has one.
  IndexedAtoms(const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets, Index target_count,
               const Model& model, Team& team);
  IndexedAtoms(const IndexedAtoms&) = delete;
  IndexedAtoms& operator=(const IndexedAtoms&) = delete;

  /// It must not outlive this.
  [[nodiscard]] Problem problem(const Model& model) const;

 private:
  void round_atoms(const Atoms& atoms, Team& team);

  std::optional<Atoms> targets_;
  GramTable table_;
  std::unique_ptr<SearchIndex> index_;
  LowRankPart low_rank_;
  std::optional<Atoms> rounded_;
  SharedArray<std::int16_t> rounded_values_;
  SharedArray<double> rounded_scales_;
};

}  // namespace ensc
