#pragma once

#include "base/memory_need.hpp"
#include "kernels/tile_groups.hpp"
#include "solve/screen/quantizer.hpp"
#include "solve/screen/tuning.hpp"
#include "solve/search/search_index.hpp"

namespace ensc {

/// An index of dense atoms: a packed copy in int8, in tiles of similar direction. Lengths are relative to the
/// longest atom.
class Screen final : public SearchIndex {
 public:
  /// Collective. `ids` lists the atoms to search by position, and must outlive the screen. Searches skip tiles
  /// if order_by_direction() made it.
  Screen(const Atoms& atoms, std::span<const Id> ids, Team& team);

  static MemoryNeed need(Index atoms, Index dimension) {
    constexpr double codes_and_cones = 1.07;                                        // per value
    constexpr double facts = 64;                                                    // per atom
    const double axes_and_their_sample = 3000 + std::min(real(atoms) / 5, 7700.0);  // per dimension
    return {real(atoms) * (codes_and_cones * real(dimension) + facts) + real(dimension) * axes_and_their_sample, 0};
  }

  [[nodiscard]] Abilities abilities() const override;
  [[nodiscard]] std::unique_ptr<Searcher> searcher(const std::atomic<bool>& halt) const override;

  [[nodiscard]] const Quantizer& quantizer() const { return quantizer_; }
  [[nodiscard]] Index tiles() const { return divide_up(std::ssize(ids()), kernels::kTileAtoms); }
  [[nodiscard]] Index groups() const { return divide_up(tiles(), kGroupTiles); }
  [[nodiscard]] float* tile(Index tile) const { return tiles_.get() + tile * quantizer_.shape().cells(); }
  /// Whether the atoms of a tile are all but parallel.
  [[nodiscard]] bool is_crowded(Index tile) const { return crowded_[tile] != 0; }
  [[nodiscard]] bool has_cones() const { return groups() >= tuning::kLeastConedGroups; }
  /// The cones of the tiles in a group.
  [[nodiscard]] float* tile_cones(Index group) const {
    return cones_.get() + group * kernels::Cones::cells(atoms().dimension);
  }
  /// The cones of groups 16 * batch and on.
  [[nodiscard]] float* group_cones(Index batch) const { return tile_cones(groups() + batch); }

  /// A column per tile: its reach, as pack_tile() gives it.
  [[nodiscard]] Eigen::Map<MatrixOf<float>> reaches() const {
    return {reaches_.get(), quantizer_.shape().floats + 1, tiles()};
  }

 private:
  void pack_group(Index group);

  Quantizer quantizer_;
  SharedArray<float> tiles_;
  SharedArray<float> reaches_;
  SharedArray<float> cones_;
  SharedArray<char> crowded_;
};

}  // namespace ensc
