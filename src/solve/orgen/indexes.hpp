#pragma once

#include "base/memory_need.hpp"
#include "solve/orgen/problem.hpp"

namespace ensc {

/// All that speeds a solve against some atoms: the search that suits their shape, and what else pays.
class Indexes {
 public:
  /// Collective. `slots` lists the usable atoms, and must outlive it. Without `targets`, `target_count` of them are
  /// the targets. It serves models with the same method as `model`, and is quickest for those with a ridge if that
  /// has one.
  Indexes(const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets, Index target_count,
          const Model& model, Team& team);
  Indexes(const Indexes&) = delete;
  Indexes& operator=(const Indexes&) = delete;

  static MemoryNeed need(Index atoms, Index dimension, bool sparse);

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
