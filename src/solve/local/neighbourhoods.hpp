#pragma once

#include "base/memory_need.hpp"
#include "solve/local/cells.hpp"

namespace ensc {

/// The bounded dictionaries of a local search. Each atom is a member of one cell, and a guest in the next nearest.
/// A cell's dictionary holds its members, its nearest guests, and some atoms at random.
///
/// A local solve goes cell by cell. An atom's place in that order is its *turn*.
class Neighbourhoods {
 public:
  /// Collective. `ids` are in order of direction, are more than local::kMostSearchedWhole, and must outlive it.
  Neighbourhoods(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids);

  /// The cells, and a dictionary with its codes for each thread.
  static MemoryNeed need(const Communicator& comm, const Atoms& atoms) {
    constexpr double near_cells_and_guests = 24 * local::kCellsPerAtom;
    const double bytes = real(atoms.stored_values()) * real(bytes_of(atoms.type) + (atoms.is_sparse() ? 4 : 1));
    return {near_cells_and_guests * real(atoms.count),
            bytes / real(atoms.count) * (local::kNearAtoms + local::kFarAtoms) * comm.threads()};
  }

  [[nodiscard]] const Atoms& atoms() const { return atoms_; }
  /// For each turn: its atom, and that atom's place in the ids.
  [[nodiscard]] std::span<const Id> targets() const { return {targets_.get(), ids_.size()}; }
  [[nodiscard]] std::span<const Id> places() const { return {places_.get(), ids_.size()}; }
  /// The turns of the cell that has this one.
  [[nodiscard]] Range cell_at(Index turn) const;
  /// The cell's members come first, in their order.
  [[nodiscard]] std::vector<Id> dictionary_at(Index turn) const;
  /// A hash of all the dictionaries, which depend on the order of the atoms and on the processor's rounding.
  [[nodiscard]] std::uint64_t identity() const { return identity_[0]; }

 private:
  [[nodiscard]] Index number_at(Index turn) const;
  void fill(std::span<const NearCells> near);

  Atoms atoms_;
  std::span<const Id> ids_;
  Index cells_;
  SharedArray<std::uint64_t> identity_;
  SharedArray<Id> targets_;
  SharedArray<Id> places_;
  SharedArray<Index> first_turns_;   // each cell's first turn, and the end
  SharedArray<Id> guests_;           // by cell
  SharedArray<Index> first_guests_;  // each cell's first guest, and the end
};

}  // namespace ensc
