#pragma once

#include "screen/layout.hpp"
#include "screen/quantizer.hpp"

namespace ensc {

/// The packed copy of a dictionary that searches read. Lengths are relative to the longest atom.
class Screen {
 public:
  /// Collective. `ids` lists the atoms to search by position, and must outlive the screen. Searches skip tiles
  /// if order_by_direction() made it.
  Screen(const Atoms& atoms, std::span<const Id> ids, Team& team);

  /// Bytes that a screen takes.
  static double bytes(Index atoms, Index dimension);

  [[nodiscard]] const Atoms& atoms() const { return atoms_; }
  [[nodiscard]] std::span<const Id> ids() const { return ids_; }
  [[nodiscard]] const Quantizer& quantizer() const { return quantizer_; }
  [[nodiscard]] Index tiles() const { return divide_up(std::ssize(ids_), kernels::kTileAtoms); }
  [[nodiscard]] Index groups() const { return divide_up(tiles(), kGroupTiles); }
  [[nodiscard]] float* tile(Index tile) const { return tiles_.get() + tile * quantizer_.shape().cells(); }
  /// A few groups are scanned sooner than their cones are tested.
  [[nodiscard]] bool has_cones() const { return groups() > 3; }
  /// The cones of the tiles in a group.
  [[nodiscard]] float* tile_cones(Index group) const {
    return cones_.get() + group * kernels::Cones::cells(atoms_.dimension);
  }
  /// The cones of groups 16 * batch and on.
  [[nodiscard]] float* group_cones(Index batch) const { return tile_cones(groups() + batch); }

  /// A column per tile: its reach, as pack_tile() gives it.
  [[nodiscard]] Eigen::Map<MatrixOf<float>> reaches() const {
    return {reaches_.get(), quantizer_.shape().lead + 1, tiles()};
  }

 private:
  void pack_group(Index group);

  Atoms atoms_;
  std::span<const Id> ids_;
  Quantizer quantizer_;
  SharedArray<float> tiles_;
  SharedArray<float> reaches_;
  SharedArray<float> cones_;
};

}  // namespace ensc
